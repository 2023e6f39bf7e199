package topicconf.kafka;

import com.yammer.metrics.core.Metric;
import com.yammer.metrics.core.MetricName;
import com.yammer.metrics.core.MetricsRegistryListener;
import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.LongConsumer;
import org.apache.kafka.common.TopicPartition;
import scala.Tuple2;

/**
 * The broker's side of the trash. It hears of each log as that registers its metrics, before anything can be
 * deleted from it, and does what trash/live_logs.h says.
 */
final class LiveLogs implements MetricsRegistryListener {
  private static final String PROVISIONAL = ".cleaned";

  private final KafkaInternals broker;
  /** Null while there is no trash to tell. */
  private volatile Pointer guard;

  interface Step {
    void run() throws ReflectiveOperationException;
  }

  LiveLogs(KafkaInternals broker) {
    this.broker = broker;
  }

  void attach(Pointer attached) {
    guard = attached;
    shield(() -> KafkaInternals.registry().addListener(this)); // It is told of those that exist, too.
  }

  void detach() {
    shield(() -> KafkaInternals.registry().removeListener(this));
    guard = null;
  }

  /** Kafka goes on as it would have, whatever happens here. */
  void shield(Step step) {
    try {
      if (guard != null) {
        step.run();
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
      Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
      tell(address -> Native.hookFailed(address, Native.bytes(cause)));
    }
  }

  void tell(LongConsumer news) {
    Pointer attached = guard;
    if (attached != null) {
      Hooks.ask(attached, address -> {
        news.accept(address);
        return null;
      });
    }
  }

  /** For a log that is new, has moved, or has another config. */
  void watch(Object log) {
    shield(() -> WatchedLog.of(new KafkaLog(log), this));
  }

  boolean leads(TopicPartition partition) throws ReflectiveOperationException {
    return broker.leads(partition);
  }

  /** Whether it is the one metric by which a log is known to come and go. */
  static boolean isOfLog(MetricName name) {
    return name.getMBeanName().startsWith("kafka.log:type=Log,name=Size,");
  }

  @Override
  public void onMetricAdded(MetricName name, Metric metric) {
    if (isOfLog(name)) {
      shield(() -> watch(Reflection.holding(metric, KafkaInternals.logClass())));
    } else if (name.getMBeanName().equals("kafka.server:type=ReplicaManager,name=LeaderCount")) {
      shield(this::watchDeletions); // The logs are loaded, and no request has been served.
    }
  }

  @Override
  public void onMetricRemoved(MetricName name) {}

  private void watchDeletions() throws ReflectiveOperationException {
    @SuppressWarnings("unchecked")
    BlockingQueue<Object> kafkas =
        (BlockingQueue<Object>) Reflection.named(broker.logManager(), "logsToBeDeleted");
    Deletions ours = new Deletions();
    Reflection.set(broker.logManager(), "logsToBeDeleted", ours);
    kafkas.drainTo(ours);
    kafkas.offer(new Tuple2<>(null, 0L)); // Kafka's thread may be waiting there, and skips this.
    Reflection.items(broker.logManager().allLogs()).forEach(this::watch);
  }

  private void tellRemoved(Object removed) throws ReflectiveOperationException {
    if (removed == null) {
      return;
    }
    KafkaLog log = new KafkaLog(removed);
    if (broker.log(log.partition()) != null) { // It has only moved to another disk.
      return;
    }
    Map<String, Object> more = new HashMap<>(Collections.singletonMap("leads", false));
    synchronized (log.lock()) {
      // Until then, its indexes are filled up with zeros.
      Reflection.call(log.segments().lastEntry().getValue(), "onBecomeInactiveSegment");
      if (log.isTransactional()) {
        more.put("transactional", true);
      }
    }
    byte[][][] facts = log.facts(more);
    tell(address -> Native.logRemoved(address, facts));
  }

  private byte[][][] facts(byte[] topic, int partition, boolean settled) throws ReflectiveOperationException {
    TopicPartition name = new TopicPartition(Native.text(topic), partition);
    Object found = broker.log(name);
    if (found == null) {
      return null;
    }
    KafkaLog log = new KafkaLog(found);
    Map<String, Object> more = Collections.singletonMap("leads", leads(name));
    if (!settled) {
      return log.facts(more);
    }
    synchronized (log.lock()) {
      watch(found);
      return log.facts(more);
    }
  }

  private boolean putBack(byte[] topic, int partition, long[] bases, long seenFirst, long seenStart,
      long start) throws ReflectiveOperationException {
    TopicPartition name = new TopicPartition(Native.text(topic), partition);
    Object found = broker.log(name);
    if (found == null) {
      return false;
    }
    KafkaLog log = new KafkaLog(found);
    if (log.sealTransactions()) {
      broker.logManager().checkpointLogRecoveryOffsets();
    }
    File folder = log.folder();
    TreeMap<Long, Object> opened = new TreeMap<>();
    boolean added = false;
    try {
      for (long base : bases) {
        opened.put(base, log.openSegment(base, base < start ? PROVISIONAL : ""));
      }
      synchronized (log.lock()) {
        WatchedLog watched = WatchedLog.of(log, this);
        if (broker.log(name) != found || !log.folder().equals(folder) || log.start() != seenStart
            || log.segments().firstKey() != seenFirst || broker.isMoving(name)) {
          return false;
        }
        log.segments().putAll(opened);
        watched.lowerStart(start);
        added = true;
        if (!opened.isEmpty() && opened.firstKey() < start) {
          broker.checkpointStarts();
          Object first = opened.firstEntry().getValue();
          first.getClass()
              .getMethod("changeFileSuffixes", String.class, String.class)
              .invoke(first, PROVISIONAL, "");
        }
      }
    } finally {
      for (Object segment : added ? new ArrayList<>() : opened.values()) {
        Reflection.call(segment, "closeHandlers");
      }
    }
    broker.checkpointStarts();
    broker.cleanAgain(name, folder, start);
    return true;
  }

  private void preferDirectory(byte[] topic, int partition, byte[] directory) {
    broker.logManager().maybeUpdatePreferredLogDir(new TopicPartition(Native.text(topic), partition),
        new File(Native.text(directory)).getAbsolutePath());
  }

  /** The logs that Kafka has closed and renamed, each with the time, until it removes their files. */
  private final class Deletions extends LinkedBlockingQueue<Object> {
    private static final long serialVersionUID = 1;

    @Override
    public boolean add(Object entry) {
      shield(() -> tellRemoved(((Tuple2<?, ?>) entry)._1()));
      return super.add(entry);
    }
  }
}
