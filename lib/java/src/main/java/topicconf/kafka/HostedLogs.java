package topicconf.kafka;

import com.yammer.metrics.core.Metric;
import com.yammer.metrics.core.MetricName;
import com.yammer.metrics.core.MetricsRegistryListener;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;

/**
 * Knows the broker's logs by topic, and which have changed. A topic's config comes through the guard, so only
 * that topic's logs need a look. It goes over all of them while logs come or go or the defaults change, and
 * now and then in case Kafka has another way.
 */
final class HostedLogs implements MetricsRegistryListener {
  /** Kafka has its metrics, or its defaults, before it has changed every log. */
  private static final long UNREST_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long CENSUS_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final KafkaInternals broker;
  private final LiveLogs watcher;
  private final Runnable wakeGuard;
  private final Set<String> configured = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean cameOrWent = new AtomicBoolean(true);

  // The guard's own thread has the rest to itself.
  private final Map<Object, Seen> seen = new IdentityHashMap<>();
  private final Map<String, List<Seen>> byTopic = new HashMap<>();
  private Object defaults;
  private long lastUnrest;
  private long lastCensus = System.nanoTime();
  private long censuses;

  private static final class Seen {
    private final Object log;
    private final TopicPartition partition;
    private final String topic;
    private Object config;
    private long census;

    Seen(Object log) throws ReflectiveOperationException {
      this.log = log;
      partition = (TopicPartition) Reflection.call(log, "topicPartition");
      topic = partition.topic();
    }
  }

  HostedLogs(KafkaInternals broker, LiveLogs watcher, Runnable wakeGuard) {
    this.broker = broker;
    this.watcher = watcher;
    this.wakeGuard = wakeGuard;
  }

  /** From any thread, after Kafka's handler has had the topic. */
  void noteConfigured(String topic) {
    configured.add(topic);
  }

  @Override
  public void onMetricAdded(MetricName name, Metric metric) {
    onMetricRemoved(name);
  }

  @Override
  public void onMetricRemoved(MetricName name) {
    if (LiveLogs.isOfLog(name) && !cameOrWent.getAndSet(true)) {
      wakeGuard.run();
    }
  }

  /** Since the last call. Unless {@code hearsOfConfigs}, nobody calls noteConfigured. */
  Set<String> changedTopics(boolean hearsOfConfigs) throws ReflectiveOperationException {
    long now = System.nanoTime();
    Object current = broker.defaults();
    if (cameOrWent.getAndSet(false) || current != defaults || !hearsOfConfigs) {
      defaults = current;
      lastUnrest = now;
    }
    Set<String> changed = new HashSet<>();
    for (Iterator<String> topics = configured.iterator(); topics.hasNext();) {
      String topic = topics.next();
      topics.remove();
      for (Seen log : logsOf(topic)) {
        lookAt(log, changed);
      }
    }
    // By the last census, so that one comes after the unrest however long this thread was held up.
    if (lastCensus - lastUnrest < UNREST_NANOS || now - lastCensus > CENSUS_PAUSE_NANOS) {
      int explained = changed.size();
      takeCensus(changed);
      lastCensus = now;
      lastUnrest = changed.size() > explained && configured.isEmpty() ? now : lastUnrest;
    }
    for (String topic : changed) {
      logsOf(topic).forEach(one -> watcher.watch(one.log));
    }
    return changed;
  }

  /** Each set once. */
  Set<Map<String, Object>> overridesOf(String topic) throws ReflectiveOperationException {
    Set<Map<String, Object>> distinct = new HashSet<>();
    for (Seen one : logsOf(topic)) {
      if (broker.hosts(one.partition, one.log)) {
        distinct.add(KafkaLog.overridesOf(configOf(one.log)));
      }
    }
    return distinct;
  }

  private void takeCensus(Set<String> changed) throws ReflectiveOperationException {
    censuses++;
    for (Object log : Reflection.items(broker.logManager().allLogs())) {
      Seen one = seen.get(log);
      if (one == null) {
        one = new Seen(log);
        seen.put(log, one);
        byTopic.computeIfAbsent(one.topic, first -> new ArrayList<>()).add(one);
      }
      one.census = censuses;
      lookAt(one, changed);
    }
    for (Iterator<Seen> all = seen.values().iterator(); all.hasNext();) {
      Seen gone = all.next();
      if (gone.census != censuses) {
        all.remove();
        changed.add(gone.topic);
        logsOf(gone.topic).remove(gone);
        byTopic.remove(gone.topic, Collections.emptyList());
      }
    }
  }

  private void lookAt(Seen one, Set<String> changed) throws ReflectiveOperationException {
    Object config = configOf(one.log);
    if (config != one.config) {
      one.config = config;
      changed.add(one.topic);
    }
  }

  private List<Seen> logsOf(String topic) {
    return byTopic.getOrDefault(topic, Collections.emptyList());
  }

  private static AbstractConfig configOf(Object log) throws ReflectiveOperationException {
    return (AbstractConfig) Reflection.call(log, "config");
  }
}
