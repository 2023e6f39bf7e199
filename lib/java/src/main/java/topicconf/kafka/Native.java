package topicconf.kafka;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The library, as the files in native/ offer it, and what that calls back. Text crosses as UTF-8. */
final class Native {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

  private Native() {}

  static native long open(byte[][] properties);

  static native void close(long agent);

  static native void awaitSync(long agent, int timeoutMs);

  static native void refresh(long agent, byte[] topic, int timeoutMs);

  static native Snapshot snapshot(long agent, byte[] topic);

  static native byte[] keyName(int index);

  static native int keyType(int index);

  static native long subscribe(long agent, byte[] topic, Consumer<Change> listener);

  static native void unsubscribe(long subscription);

  static native void checkCreate(
      long agent, byte[] topic, int partitions, int replicas, byte[][] configs, byte[][] defaults);

  static native void checkAlter(
      long agent, byte[] topic, byte[][] configs, boolean replaces, byte[][] defaults);

  static native void checkDefaults(long agent, byte[] broker, byte[][] configs, boolean replaces);

  // For the guard. Its classes are passed as Object, since only a broker can load them.

  static native long openGuarded(byte[][] properties, Object judge);

  static native byte[] topicsOnDisk(long agent);

  static native long[] figures(long agent);

  static native long attach(long agent, Object broker, Object logs, byte[] kafkaVersion, boolean startsEarly);

  static native void detach(long guard);

  static native void watch(long guard);

  static native void noteUnrest(long guard);

  static native void checkLoadedLogs(long guard);

  static native void feed(long guard, byte[] topic);

  static native byte[] vet(long guard, byte[] path, byte[] data, long[] stat);

  // For clients' requests; see guard/requests.h.

  static native byte[] refuseAlter(
      long agent, byte[] topic, byte[][] before, byte[][] after, boolean replaces, byte[][] defaults);

  static native byte[] refuseDefaults(
      long agent, byte[] broker, byte[][] before, byte[][] after, boolean replaces);

  static native byte[] refuseDeletion(long agent, byte[] topic);

  static native byte[] signEntry(long agent, byte[] entry, byte[][] client, byte[] before, long[] beforeStat,
      byte[] after, long[] afterStat);

  static native byte[] deletionEntry(long agent, byte[] topic, byte[][] client, byte[] config, long[] stat);

  // For its trash; see trash/trash.h.

  static native boolean keepsTrash(long guard);

  static native long trashBytes(long guard);

  static native void logSeen(long guard, byte[][][] facts);

  static native void logRemoved(long guard, byte[][][] facts);

  static native void segmentLeaves(long guard, byte[] topic, int partition, long base, long end, long newest,
      long written, boolean byCleaner, boolean transactional);

  static native void recordsErased(long guard, byte[] topic, int partition, long offset);

  static native void hookFailed(long guard, byte[] cause);

  /** native/jvm.cpp calls it too, to describe an exception. */
  static byte[] bytes(Object text) {
    return text == null ? null : text.toString().getBytes(StandardCharsets.UTF_8);
  }

  /** Keys and values in turn. */
  static byte[][] pairs(Map<?, ?> settings) {
    List<byte[]> pairs = new ArrayList<>();
    settings.forEach((key, value) -> {
      pairs.add(bytes(key));
      pairs.add(bytes(value));
    });
    return pairs.toArray(new byte[0][]);
  }

  static Properties properties(byte[][] pairs) {
    Properties properties = new Properties();
    for (int i = 0; i + 1 < pairs.length; i += 2) {
      properties.setProperty(text(pairs[i]), text(pairs[i + 1]));
    }
    return properties;
  }

  static String text(byte[] bytes) {
    return new String(bytes, StandardCharsets.UTF_8);
  }

  // The rest is called from native/jvm.cpp.

  private static void fail(int code, byte[] message) {
    throw new TopicconfException(TopicconfException.Code.values()[code - 1], text(message));
  }

  private static void log(int level, byte[] line) {
    switch (level) {
      case 0:
        LOG.debug(text(line));
        break;
      case 1:
        LOG.info(text(line));
        break;
      case 2:
        LOG.warn(text(line));
        break;
      default:
        LOG.error(text(line));
    }
  }

  private static Snapshot toSnapshot(byte[] topic, boolean exists, boolean trusted, byte[][] values) {
    return new Snapshot(text(topic), exists, trusted, values);
  }

  private static void deliver(Consumer<Change> listener, int kind, Snapshot before, Snapshot after) {
    try {
      listener.accept(new Change(Change.Kind.values()[kind], before, after));
    } catch (Throwable failure) {
      LOG.error("a listener failed on a change to " + after.topic(), failure);
    }
  }
}
