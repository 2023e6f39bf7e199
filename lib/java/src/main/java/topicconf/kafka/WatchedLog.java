package topicconf.kafka;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;

/**
 * Tells the trash what one log is about to lose, before Kafka touches a file. It stands in for two of the
 * log's maps, which Kafka changes with the log's lock held, and adds nothing to what they do.
 */
final class WatchedLog {
  private static final long PRODUCERS_FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final KafkaLog log;
  // The log's lock guards the rest.
  private LiveLogs logs;
  private Object toldConfig;
  private Object toldFolder;
  private long start;
  private boolean transactional;
  private long lastLeft;

  private WatchedLog(KafkaLog log, LiveLogs logs) {
    this.log = log;
    this.logs = logs;
  }

  /** Begins to watch it, unless that has begun, and tells the trash of any change. */
  static WatchedLog of(KafkaLog log, LiveLogs logs) throws ReflectiveOperationException {
    synchronized (log.lock()) {
      if (!(log.segments() instanceof Segments)) {
        new WatchedLog(log, logs).standIn();
      }
      WatchedLog watched = ((Segments) log.segments()).owner();
      if (watched.logs != logs) { // The guard has been taken out, and put in again.
        watched.logs = logs;
        watched.toldConfig = null;
        watched.start = log.start();
      }
      watched.followStart();
      watched.tellChanges();
      return watched;
    }
  }

  @SuppressWarnings("unchecked")
  private void standIn() throws ReflectiveOperationException {
    start = log.start();
    lastLeft = System.nanoTime() - PRODUCERS_FRESH_NANOS;
    Object producers = log.producers();
    Reflection.set(producers, "unreplicatedTxns",
        new StartWatch((SortedMap<Long, Object>) Reflection.named(producers, "unreplicatedTxns")));
    log.setSegments(new Segments(log.segments()));
  }

  /** With the lock held. */
  void lowerStart(long offset) throws IllegalAccessException {
    log.setStart(offset);
    start = offset;
  }

  /** The trash gets the start from before anything was deleted on the new config. */
  private void tellChanges() throws ReflectiveOperationException {
    if (log.config() == toldConfig && log.folder().equals(toldFolder)) {
      return;
    }
    Object config = log.config();
    Map<String, Object> more = new HashMap<>();
    more.put("start", start);
    more.put("leads", logs.leads(log.partition()));
    byte[][][] facts = log.facts(more);
    logs.tell(guard -> Native.logSeen(guard, facts));
    toldConfig = config;
    toldFolder = log.folder();
  }

  private void followStart() throws ReflectiveOperationException {
    long now = log.start();
    if (now == start) {
      return;
    }
    tellChanges();
    start = now;
    if (isCalledBy("deleteRecordsOnLeader")) {
      logs.tell(guard -> Native.recordsErased(guard, topic(), log.partition().partition(), now));
    }
  }

  private void tellLeaving(long base, Object segment, Long end, boolean byCleaner)
      throws ReflectiveOperationException {
    if (segment == null || end == null || log.folder().getName().endsWith("-future")) {
      return;
    }
    tellChanges();
    // One pass may delete thousands of segments, during which no producer comes or goes.
    transactional =
        transactional || System.nanoTime() - lastLeft >= PRODUCERS_FRESH_NANOS && log.isTransactional();
    long newest = (Long) Reflection.call(segment, "largestTimestamp");
    long written = (Long) Reflection.call(segment, "lastModified");
    logs.tell(guard
        -> Native.segmentLeaves(guard, topic(), log.partition().partition(), base, end, newest, written,
            byCleaner, transactional));
    lastLeft = System.nanoTime();
  }

  private byte[] topic() {
    return Native.bytes(log.partition().topic());
  }

  /** Scala adds to the names of the functions inside a method. */
  private static boolean isCalledBy(String method) {
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(caller -> caller.getMethodName().contains(method));
  }

  /** The segments by their bases. Kafka takes one out, or replaces it, before it renames its files. */
  private final class Segments extends ConcurrentSkipListMap<Long, Object> {
    private static final long serialVersionUID = 1;

    Segments(SortedMap<Long, Object> segments) {
      super(segments);
    }

    WatchedLog owner() {
      return WatchedLog.this;
    }

    @Override
    public Object put(Long base, Object segment) {
      logs.shield(() -> {
        if (containsKey(base) && isCalledBy("replaceSegments")) {
          tellLeaving(base, get(base), higherKey(base), true);
        }
      });
      return super.put(base, segment);
    }

    @Override
    public Object remove(Object key) {
      logs.shield(() -> {
        Long base = (Long) key;
        Long end = higherKey(base);
        // That needs no look at the stack. Only a truncation of the whole log also takes such a segment, and
        // what is held of one never joins the log again.
        boolean isFront = base.equals(firstKey()) && end != null && !end.equals(lastKey());
        if (isFront || !isCalledBy("truncate")) {
          tellLeaving(base, get(base), end, !isFront && isCalledBy("replaceSegments"));
        }
      });
      return super.remove(key);
    }
  }

  /** Kafka walks this map whenever it has raised the log's start, and with each new high watermark. */
  private final class StartWatch extends TreeMap<Long, Object> {
    private static final long serialVersionUID = 1;
    private final transient LiveLogs.Step follow = WatchedLog.this::followStart;

    StartWatch(SortedMap<Long, Object> transactions) {
      super(transactions);
    }

    @Override
    public Set<Map.Entry<Long, Object>> entrySet() {
      logs.shield(follow);
      return super.entrySet();
    }
  }
}
