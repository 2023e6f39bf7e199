package topicconf.kafka;

/** Lasts until it or its agent is closed. */
public interface Subscription extends AutoCloseable {
  /**
   * Waits for a running call of the listener, unless it comes from a listener of the same agent. None begins
   * afterwards. A second close returns at once.
   */
  @Override void close();
}
