package topicconf;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.metrics.Quota;
import org.apache.kafka.common.utils.Time;

/**
 * A broker, started as its release's own main class starts it, and a look at its logs. It shares no code
 * with the guard.
 */
final class Server {
  private static final long PATIENCE_NANOS = 600_000_000_000L;
  private static final long POLL_NANOS = 100_000;

  private final Object whole;
  private final Object kafka;

  Server(Properties properties) throws ReflectiveOperationException {
    Object made = properties.containsKey("process.roles") ? makeForKraft(properties) : make(properties);
    call(made, "startup");
    whole = made;
    kafka = properties.containsKey("process.roles") ? brokerOf(made) : made;
  }

  private static Object makeForKraft(Properties properties) throws ReflectiveOperationException {
    Class<?> config = Class.forName("kafka.server.KafkaConfig");
    return Class.forName("kafka.server.KafkaRaftServer")
        .getConstructor(config, Time.class)
        .newInstance(config.getMethod("fromProps", Properties.class).invoke(null, properties), Time.SYSTEM);
  }

  /** Null for a controller. */
  private static Object brokerOf(Object raftServer) throws ReflectiveOperationException {
    Object broker = call(raftServer, "broker");
    return (Boolean) call(broker, "isDefined") ? call(broker, "get") : null;
  }

  private static Object make(Properties properties) throws ReflectiveOperationException {
    try {
      Object startable = Class.forName("kafka.server.KafkaServerStartable")
                             .getMethod("fromProps", Properties.class)
                             .invoke(null, properties);
      Field server = startable.getClass().getDeclaredField("server");
      server.setAccessible(true);
      return server.get(startable);
    } catch (NoSuchMethodException before09) {
      Class<?> config = Class.forName("kafka.server.KafkaConfig");
      return Class.forName("kafka.server.KafkaServer")
          .getConstructor(config, Class.forName("kafka.utils.Time"))
          .newInstance(config.getConstructor(Properties.class).newInstance(properties),
              Class.forName("kafka.utils.SystemTime$").getField("MODULE$").get(null));
    } catch (ClassNotFoundException since28) {
      Class<?> config = Class.forName("kafka.server.KafkaConfig");
      Class<?> option = Class.forName("scala.Option");
      return Class.forName("kafka.server.KafkaServer")
          .getConstructor(config, Time.class, option, boolean.class)
          .newInstance(config.getMethod("fromProps", Properties.class).invoke(null, properties), Time.SYSTEM,
              option.getMethod("empty").invoke(null),
              properties.containsKey("zookeeper.metadata.migration.enable"));
    }
  }

  /** Of one topic, or with a final *, of all whose names start so. */
  List<Object> logs(String topic) throws ReflectiveOperationException {
    List<Object> logs = new ArrayList<>();
    Object all = call(call(call(kafka, "logManager"), "allLogs"), "iterator");
    Class<?> iterator = Class.forName("scala.collection.Iterator");
    Method hasNext = iterator.getMethod("hasNext");
    Method next = iterator.getMethod("next");
    while ((Boolean) hasNext.invoke(all)) {
      Object log = next.invoke(all);
      String name = ((String) call(log, "name")).replaceFirst("-[0-9]+$", "");
      if (topic.endsWith("*") ? name.startsWith(topic.substring(0, topic.length() - 1))
                              : name.equals(topic)) {
        logs.add(log);
      }
    }
    return logs;
  }

  Set<String> values(String topic, String key) throws ReflectiveOperationException {
    Set<String> values = new TreeSet<>();
    for (Object log : logs(topic)) {
      values.add(String.valueOf(LogConfigs.values(call(log, "config")).get(key)));
    }
    return values;
  }

  /**
   * For each log, in the order of their names, the monotonic time at which it was seen to run this value of
   * a long key.
   */
  String await(String topic, String key, String value) throws ReflectiveOperationException {
    List<Object> logs = logs(topic);
    logs.sort(Comparator.comparing(Object::toString));
    long[] seen = new long[logs.size()];
    Method config = logs.get(0).getClass().getMethod("config");
    long wanted = Long.parseLong(value);
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    System.out.println("ok\twaiting");
    for (int i = 0; i < seen.length; i++) {
      Object log = logs.get(i);
      while (((AbstractConfig) config.invoke(log)).getLong(key) != wanted) {
        if (System.nanoTime() > deadline) {
          throw new IllegalStateException(log + " never ran " + value);
        }
        LockSupport.parkNanos(POLL_NANOS);
      }
      seen[i] = System.nanoTime();
    }
    return Arrays.stream(seen).mapToObj(Long::toString).collect(Collectors.joining(" "));
  }

  long records(String topic) throws ReflectiveOperationException {
    long records = 0;
    for (Object log : logs(topic)) {
      records += (Long) call(log, "logEndOffset") - startOffset(log);
    }
    return records;
  }

  /** A partition's start, its end and its folder; nothing if there is no such log. */
  String span(String topic, String partition) throws ReflectiveOperationException {
    for (Object log : logs(topic)) {
      if (call(log, "name").equals(topic + "-" + partition)) {
        return startOffset(log) + " " + call(log, "logEndOffset") + " " + call(log, "dir");
      }
    }
    return "";
  }

  /** As a replica does whose log has diverged from its leader's. */
  boolean truncate(String topic, long offset) throws ReflectiveOperationException {
    Object log = logs(topic).get(0);
    return (Boolean) log.getClass().getMethod("truncateTo", long.class).invoke(log, offset);
  }

  private static long startOffset(Object log) throws ReflectiveOperationException {
    try {
      return (Long) call(log, "logStartOffset");
    } catch (NoSuchMethodException old) {
      return (Long) call(call(call(log, "logSegments"), "head"), "baseOffset");
    }
  }

  /** That of one of the topic's logs. */
  Object config(String topic) throws ReflectiveOperationException {
    return call(logs(topic).get(0), "config");
  }

  /** The pass that the broker's scheduler runs every log.retention.check.interval.ms. */
  boolean clean() throws ReflectiveOperationException {
    call(call(kafka, "logManager"), "cleanupLogs");
    return true;
  }

  boolean throttled(String topic) throws ReflectiveOperationException {
    Object leader = call(call(kafka, "quotaManagers"), "leader");
    return (Boolean) leader.getClass()
        .getMethod("isThrottled", TopicPartition.class)
        .invoke(leader, new TopicPartition(topic, 0));
  }

  long produceQuota(String client) throws ReflectiveOperationException {
    Object quotas = call(call(kafka, "quotaManagers"), "produce");
    return (long) ((Quota) quotas.getClass()
                       .getMethod("quota", String.class, String.class)
                       .invoke(quotas, "ANONYMOUS", client))
        .bound();
  }

  boolean stop() throws ReflectiveOperationException {
    call(whole, "shutdown");
    return true;
  }

  private static Object call(Object owner, String name) throws ReflectiveOperationException {
    Method method;
    try {
      method = owner.getClass().getMethod(name);
    } catch (NoSuchMethodException notPublic) {
      method = owner.getClass().getDeclaredMethod(name);
    }
    method.setAccessible(true);
    return method.invoke(owner);
  }
}
