package topicconf.kafka;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Reads every topic's config from a local copy that follows ZooKeeper. topicconf.h states each call's
 * contract.
 *
 * <p>Any thread may call any method at any time. Failures are {@link TopicconfException}s, a null argument is
 * a NullPointerException, and a call after {@link #close} is an IllegalStateException.
 */
public final class Agent implements AutoCloseable {
  private static final String CLOSED = "the topicconf agent is closed";

  /** Held for reading through each native call, so that close cannot free the agent under one. */
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  /** Whoever removes a subscription's address from here frees it. */
  private final Map<Object, Long> subscriptions = new ConcurrentHashMap<>();
  private long address;
  /** Set before close waits for the lock, so that other calls fail at once and do not queue behind it. */
  private volatile boolean closed;

  private Agent(long address) {
    this.address = address;
  }

  /** Takes the broker's properties, as a plug-in's configure gets them. An outage does not fail it. */
  public static Agent open(Map<String, ?> properties) {
    byte[][] pairs = Native.pairs(Objects.requireNonNull(properties, "properties"));
    NativeLibrary.load();
    return new Agent(Native.open(pairs));
  }

  /** Throws, with what is in the way, unless the agent is in sync within the timeout. */
  public void awaitSync(Duration timeout) {
    run(agent -> Native.awaitSync(agent, millis(timeout)));
  }

  /** For any legal name, whether or not the topic exists. It does not wait for ZooKeeper. */
  public Snapshot snapshot(String topic) {
    return get(agent -> Native.snapshot(agent, name(topic)));
  }

  /** Reads the topic from the ensemble's leader now. Kafka does not announce a new topic. */
  public Snapshot refresh(String topic, Duration timeout) {
    run(agent -> Native.refresh(agent, name(topic), millis(timeout)));
    return snapshot(topic);
  }

  /**
   * Reports the topic's current config, then each change. An agent's listeners run one at a time on a daemon
   * thread, perhaps before this returns, and may call any method. What they throw is logged.
   */
  public Subscription subscribe(String topic, Consumer<Change> listener) {
    return listen(name(topic), listener);
  }

  /** As {@link #subscribe}, for every topic. */
  public Subscription subscribeToAll(Consumer<Change> listener) {
    return listen(null, listener);
  }

  /** Waits for running calls, and for a running listener unless it comes from one. */
  @Override
  public void close() {
    closed = true;
    long closing;
    lock.writeLock().lock();
    try {
      closing = address;
      address = 0;
    } finally {
      lock.writeLock().unlock();
    }
    // Without the lock, which the listener that this waits for may want.
    if (closing != 0) {
      Native.close(closing);
      subscriptions.keySet().forEach(this::unsubscribe);
    }
  }

  void checkCreate(String topic, int partitions, Map<String, String> configs) {
    run(agent -> Native.checkCreate(agent, name(topic), partitions, Native.pairs(configs)));
  }

  void checkAlter(int resourceType, String name, Map<String, String> configs) {
    run(agent -> Native.checkAlter(agent, resourceType, name(name), Native.pairs(configs)));
  }

  private Subscription listen(byte[] topic, Consumer<Change> listener) {
    Objects.requireNonNull(listener, "listener");
    Object token = new Object();
    run(agent -> subscriptions.put(token, Native.subscribe(agent, topic, listener)));
    return () -> unsubscribe(token);
  }

  private void unsubscribe(Object token) {
    Long subscription = subscriptions.remove(token);
    if (subscription != null) {
      Native.unsubscribe(subscription);
    }
  }

  private <T> T get(LongFunction<T> call) {
    if (closed || !lock.readLock().tryLock()) { // Only close ever takes the write lock.
      throw new IllegalStateException(CLOSED);
    }
    try {
      if (address == 0) {
        throw new IllegalStateException(CLOSED);
      }
      return call.apply(address);
    } finally {
      lock.readLock().unlock();
    }
  }

  private void run(LongConsumer call) {
    get(agent -> {
      call.accept(agent);
      return null;
    });
  }

  private static byte[] name(String topic) {
    return Native.bytes(Objects.requireNonNull(topic, "topic"));
  }

  private static int millis(Duration timeout) {
    if (Objects.requireNonNull(timeout, "timeout").isNegative()) {
      return 0;
    }
    return timeout.compareTo(Duration.ofMillis(Integer.MAX_VALUE)) > 0 ? Integer.MAX_VALUE
                                                                       : (int) timeout.toMillis();
  }
}
