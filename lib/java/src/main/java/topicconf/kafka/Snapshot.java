package topicconf.kafka;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import topicconf.kafka.TopicconfException.Code;

/**
 * One topic's whole config at one moment. It is an immutable copy on the Java heap, so it needs no closing
 * and may outlive its agent. A getter throws {@link TopicconfException} for an unknown key or another type.
 */
public final class Snapshot {
  /** As topicconf_type in topicconf.h, in its order. */
  private enum Type { BOOLEAN, LONG, DOUBLE, STRING }

  private static final Map<String, Integer> INDEXES = new HashMap<>();
  private static final Map<String, Type> TYPES = new HashMap<>();

  static {
    for (int index = 0; Native.keyName(index) != null; index++) {
      String key = Native.text(Native.keyName(index));
      INDEXES.put(key, index);
      TYPES.put(key, Type.values()[Native.keyType(index)]);
    }
  }

  private final String topic;
  private final boolean exists;
  private final boolean trusted;
  private final String[] values;

  Snapshot(String topic, boolean exists, boolean trusted, byte[][] values) {
    this.topic = topic;
    this.exists = exists;
    this.trusted = trusted;
    this.values = new String[values.length];
    for (int index = 0; index < values.length; index++) {
      this.values[index] = Native.text(values[index]);
    }
  }

  public String topic() {
    return topic;
  }

  /** If not, the values are the defaults. */
  public boolean exists() {
    return exists;
  }

  /** Whether something irreversible, such as deleting records, could be done on it when it was taken. */
  public boolean trusted() {
    return trusted;
  }

  /** A key of any type, as text. */
  public String getString(String key) {
    Integer index = INDEXES.get(Objects.requireNonNull(key, "key"));
    if (index == null) {
      throw new TopicconfException(Code.NOT_FOUND, "'" + key + "' is not a known key");
    }
    return values[index];
  }

  /** For Kafka's int and long. A negative retention.ms or retention.bytes is unlimited. */
  public long getLong(String key) {
    return Long.parseLong(get(key, Type.LONG));
  }

  public double getDouble(String key) {
    return Double.parseDouble(get(key, Type.DOUBLE));
  }

  public boolean getBoolean(String key) {
    return Boolean.parseBoolean(get(key, Type.BOOLEAN));
  }

  private String get(String key, Type type) {
    String value = getString(key);
    if (TYPES.get(key) != type) {
      throw new TopicconfException(Code.WRONG_TYPE, key + " is a " + TYPES.get(key) + ", not a " + type);
    }
    return value;
  }
}
