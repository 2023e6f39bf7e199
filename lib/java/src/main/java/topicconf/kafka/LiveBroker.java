package topicconf.kafka;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kafka.server.ConfigHandler;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;

/** The broker's side of guard/live_broker.h, which says what each method does and which thread calls it. */
final class LiveBroker {
  private final KafkaInternals broker;
  private final LiveLogs watcher;
  private volatile ConfigHandler handler;
  private Object defaults;
  private long defaultsVersion;

  /** Each log, with the config that it had at the last look. */
  private Map<Object, Object> configs = new IdentityHashMap<>();
  private Map<String, List<Object>> logsByTopic = new HashMap<>();
  private Method configOfLog;

  LiveBroker(KafkaInternals broker, LiveLogs watcher) {
    this.broker = broker;
    this.watcher = watcher;
  }

  /** With Kafka's own topic handler, once there is one. */
  void attach(ConfigHandler kafkas) {
    handler = kafkas;
  }

  private byte[] apply(byte[] topic, byte[][] overrides) {
    try {
      if (handler != null) {
        handler.processConfigChanges(Native.text(topic), Native.properties(overrides));
      }
      return new byte[0];
    } catch (RuntimeException objection) {
      return Native.bytes(objection);
    }
  }

  private synchronized long defaultsVersion() throws ReflectiveOperationException {
    Object now = handler == null ? null : broker.defaults();
    if (now != defaults) {
      defaults = now;
      defaultsVersion++;
    }
    return defaultsVersion;
  }

  private byte[] positions(byte[] topics) throws ReflectiveOperationException {
    return new LiveOffsets(broker, Native.text(topics)).ofLogs();
  }

  private byte[][] groups(byte[] topics) throws ReflectiveOperationException {
    return new LiveOffsets(broker, Native.text(topics)).ofGroups();
  }

  private void reloadDefaults() {
    try {
      broker.reloadDefaults();
    } catch (ReflectiveOperationException | RuntimeException failure) {
      Hooks.sayFailed(failure);
    }
  }

  private boolean hasLostItsListener() throws ReflectiveOperationException {
    return broker.listener().getState() == Thread.State.TERMINATED && !broker.isStopping();
  }

  private byte[][] changedTopics() throws ReflectiveOperationException {
    List<Object> logs = Reflection.items(broker.logManager().allLogs());
    boolean same = logs.size() == configs.size();
    for (int i = 0; same && i < logs.size(); i++) {
      same = configs.get(logs.get(i)) == configOf(logs.get(i));
    }
    if (same) {
      return new byte[0][];
    }

    Set<String> changed = new HashSet<>();
    Map<Object, Object> before = configs;
    configs = new IdentityHashMap<>();
    logsByTopic = new HashMap<>();
    for (Object log : logs) {
      String topic = topicOf(log);
      Object config = configOf(log);
      configs.put(log, config);
      logsByTopic.computeIfAbsent(topic, first -> new ArrayList<>()).add(log);
      if (before.remove(log) != config) {
        changed.add(topic);
      }
    }
    for (Object gone : before.keySet()) {
      changed.add(topicOf(gone));
    }
    for (String topic : changed) {
      logsByTopic.getOrDefault(topic, Collections.emptyList()).forEach(watcher::watch);
    }
    return changed.stream().map(Native::bytes).toArray(byte[][] ::new);
  }

  private byte[][][] overrides(byte[] topic) throws ReflectiveOperationException {
    Set<Map<String, Object>> distinct = new HashSet<>();
    for (Object log : logsByTopic.getOrDefault(Native.text(topic), Collections.emptyList())) {
      distinct.add(KafkaLog.overridesOf(configOf(log)));
    }
    return distinct.stream().map(Native::pairs).toArray(byte[][][] ::new);
  }

  private AbstractConfig configOf(Object log) throws ReflectiveOperationException {
    if (configOfLog == null) {
      configOfLog = log.getClass().getMethod("config");
    }
    return (AbstractConfig) configOfLog.invoke(log);
  }

  private static String topicOf(Object log) throws ReflectiveOperationException {
    return ((TopicPartition) Reflection.call(log, "topicPartition")).topic();
  }
}
