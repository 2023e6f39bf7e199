package topicconf.kafka;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.utils.Time;

/** The parts of one partition's log, from Kafka 1.1 to 3.9. */
final class KafkaLog {
  /** Those that trash/limits.h reads. */
  private static final List<String> DECISIVE_KEYS = Arrays.asList("cleanup.policy", "retention.ms",
      "retention.bytes", "min.compaction.lag.ms", "delete.retention.ms", "remote.storage.enable");

  private final Object log;
  private final Object lock;
  private final TopicPartition partition;
  private final Field start;
  private final Method config;
  private final Method folder;
  private final Object segmentsOwner;
  private final Field segments;

  KafkaLog(Object log) throws ReflectiveOperationException {
    this.log = log;
    lock = Reflection.named(log, "lock");
    partition = (TopicPartition) Reflection.call(log, "topicPartition");
    start = Reflection.fieldNamed(log, "logStartOffset");
    config = log.getClass().getMethod("config");
    folder = log.getClass().getMethod("dir");
    Object local = Reflection.has(log, "localLog") ? Reflection.named(log, "localLog") : log;
    Object held = Reflection.named(local, "segments");
    segmentsOwner = held instanceof Map ? local : held;
    segments = Reflection.fieldNamed(segmentsOwner, "segments");
  }

  /** What the log has over the broker's defaults. */
  static Map<String, Object> overridesOf(AbstractConfig config) throws ReflectiveOperationException {
    Map<String, Object> overrides = new HashMap<>(config.originals());
    overrides.keySet().retainAll(Reflection.items(Reflection.named(config, "overriddenConfigs")));
    return overrides;
  }

  Object lock() {
    return lock;
  }

  TopicPartition partition() {
    return partition;
  }

  AbstractConfig config() throws ReflectiveOperationException {
    return (AbstractConfig) config.invoke(log);
  }

  File folder() throws ReflectiveOperationException {
    return (File) folder.invoke(log);
  }

  long start() throws IllegalAccessException {
    return start.getLong(log);
  }

  /** With the lock held, like the next. */
  void setStart(long offset) throws IllegalAccessException {
    start.setLong(log, offset);
    if (Reflection.has(log, "_localLogStartOffset")) {
      Reflection.set(log, "_localLogStartOffset", offset);
    }
  }

  void setSegments(ConcurrentNavigableMap<Long, Object> byBase) throws IllegalAccessException {
    segments.set(segmentsOwner, byBase);
  }

  @SuppressWarnings("unchecked")
  ConcurrentNavigableMap<Long, Object> segments() throws IllegalAccessException {
    return (ConcurrentNavigableMap<Long, Object>) segments.get(segmentsOwner);
  }

  Object producers() throws ReflectiveOperationException {
    return Reflection.named(log, "producerStateManager");
  }

  /** Whether it knows a producer that has used transactions. With the lock held. */
  boolean isTransactional() throws ReflectiveOperationException {
    Object active = Reflection.call(producers(), "activeProducers");
    Object entries =
        active instanceof Map ? ((Map < ?, ? >) active).values() : Reflection.call(active, "values");
    for (Object entry : Reflection.items(entries)) {
      if ((Integer) Reflection.call(entry, "coordinatorEpoch") >= 0) {
        return true;
      }
    }
    return !((Map<?, ?>) Reflection.named(producers(), "ongoingTxns")).isEmpty();
  }

  /**
   * Leaves nothing that a start after a crash would index anew, once the recovery points are checkpointed. An
   * old release loses track there of a transaction that spans segments with no snapshot of the producers, as
   * those that come back are, and would then show its aborted records. False if there is no need.
   */
  boolean sealTransactions() throws ReflectiveOperationException {
    synchronized (lock) {
      if (Reflection.has(log, "localLog") || !isTransactional()) {
        return false;
      }
      if (segments().lastKey() < (Long) Reflection.call(log, "logEndOffset")) {
        Method atEnd = log.getClass().getMethod("roll$default$1");
        log.getClass().getMethod("roll", atEnd.getReturnType()).invoke(log, atEnd.invoke(log));
      }
    }
    Reflection.call(log, "flush");
    return true;
  }

  /** From files in its folder that have {@code suffix} after their names. It is not yet part of the log. */
  Object openSegment(long base, String suffix) throws ReflectiveOperationException {
    Class<?> type = segments().lastEntry().getValue().getClass();
    return type
        .getMethod("open", File.class, long.class, config.getReturnType(), Time.class, boolean.class,
            int.class, boolean.class, String.class)
        .invoke(null, folder(), base, config(), Time.SYSTEM, true, 0, false, suffix);
  }

  /** As native/java_broker.cpp reads them, with {@code more} among the first part. */
  byte[][][] facts(Map<String, Object> more) throws ReflectiveOperationException {
    Map<String, Object> facts = new HashMap<>();
    facts.put("topic", partition.topic());
    facts.put("partition", partition.partition());
    facts.put("folder", folder().getAbsolutePath());
    facts.put("start", start());
    facts.put("first", segments().firstKey());
    facts.put("end", Reflection.call(log, "logEndOffset"));
    facts.put("bytes", Reflection.call(log, "size"));
    facts.putAll(more);

    AbstractConfig now = config();
    Map<String, Object> decisive = new HashMap<>(now.values());
    decisive.keySet().retainAll(DECISIVE_KEYS);
    decisive.put("cleanup.policy", String.join(",", now.getList("cleanup.policy")));
    return new byte[][][] {Native.pairs(facts), Native.pairs(decisive), Native.pairs(overridesOf(now))};
  }
}
