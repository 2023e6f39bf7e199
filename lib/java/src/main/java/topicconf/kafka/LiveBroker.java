package topicconf.kafka;

import kafka.server.ConfigHandler;

/** The broker's side of guard/live_broker.h, which says what each method does and which thread calls it. */
final class LiveBroker {
  private final KafkaInternals broker;
  private final HostedLogs hosted;
  private volatile ConfigHandler handler;
  private Object defaults;
  private long defaultsVersion;

  LiveBroker(KafkaInternals broker, HostedLogs hosted) {
    this.broker = broker;
    this.hosted = hosted;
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
    } finally {
      hosted.noteConfigured(Native.text(topic));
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
    return hosted.changedTopics(handler != null).stream().map(Native::bytes).toArray(byte[][] ::new);
  }

  private byte[][][] overrides(byte[] topic) throws ReflectiveOperationException {
    return hosted.overridesOf(Native.text(topic)).stream().map(Native::pairs).toArray(byte[][][] ::new);
  }
}
