package topicconf.kafka;

import static topicconf.kafka.Expect.equal;
import static topicconf.kafka.Expect.eventually;
import static topicconf.kafka.Expect.fails;
import static topicconf.kafka.Expect.thrown;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import topicconf.kafka.TopicconfException.Code;

/** Run as `Scenarios NAME ENSEMBLE` by tests/embedding/jvm_test.cpp, on a tree with the topic `orders`. */
public final class Scenarios {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final List<Object> KEPT = new ArrayList<>();
  private static final Map<String, Object> BROKER = new HashMap<>();

  private Scenarios() {}

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    if (System.getProperty("map.first") != null) {
      try (FileChannel file = FileChannel.open(Paths.get(System.getProperty("map.first")))) {
        KEPT.add(file.map(FileChannel.MapMode.READ_ONLY, 0, 1));
      }
    }
    BROKER.put("zookeeper.connect", arguments[1]);
    BROKER.put("broker.id", 1);
    BROKER.put("broker.rack", null);
    BROKER.put("topicconf.ready.timeout.ms", PATIENCE.toMillis());
    Scenarios.class.getDeclaredMethod(arguments[0]).invoke(null);
  }

  /** Leaves the agent open on purpose. */
  static void follow() throws IOException {
    Agent.open(BROKER).subscribeToAll(change -> {
      System.out.println(change.kind() + " " + change.after().topic() + " "
          + change.before().getLong("retention.ms") + " " + change.after().getLong("retention.ms"));
      throw new AssertionError("even an Error must not stop the next call");
    });
    equal(System.in.read(), -1);
  }

  static void configure() {
    try (ClusterPolicy policy = new ClusterPolicy()) {
      policy.configure(BROKER);
    } catch (ConfigException refusal) {
      System.out.println(refusal);
    }
  }

  static void read() {
    fails(Code.INVALID_ARGUMENT, () -> Agent.open(Collections.emptyMap()));
    fails(Code.INVALID_ARGUMENT, () -> Agent.open(Collections.singletonMap(null, "")));
    thrown(NullPointerException.class, () -> Agent.open(null));

    Agent agent = Agent.open(BROKER);
    agent.awaitSync(Duration.ofSeconds(Long.MAX_VALUE));
    agent.awaitSync(Duration.ofSeconds(-1));
    equal(agent.snapshot("absent").exists(), false);
    fails(Code.INVALID_ARGUMENT, () -> agent.snapshot("é/😀"));
    fails(Code.INVALID_ARGUMENT, () -> agent.snapshot("orders\0"));
    fails(Code.INVALID_ARGUMENT, () -> agent.subscribe("", change -> {}));
    thrown(NullPointerException.class, () -> agent.snapshot(null));
    thrown(NullPointerException.class, () -> agent.subscribe(null, change -> {}));
    thrown(NullPointerException.class, () -> agent.subscribeToAll(null));
    Snapshot orders = agent.refresh("orders", PATIENCE);
    Subscription subscription = agent.subscribe("orders", change -> {});

    agent.close();
    agent.close();
    subscription.close();
    thrown(IllegalStateException.class, () -> agent.snapshot("orders"));
    thrown(IllegalStateException.class, () -> agent.refresh("orders", PATIENCE));
    thrown(IllegalStateException.class, () -> agent.awaitSync(PATIENCE));
    thrown(IllegalStateException.class, () -> agent.subscribeToAll(change -> {}));

    equal(orders.trusted(), true);
    equal(orders.getBoolean("preallocate"), true);
    equal(orders.getLong("retention.bytes"), -1L);
    equal(orders.getDouble("min.cleanable.dirty.ratio"), 0.5);
    fails(Code.NOT_FOUND, () -> orders.getLong("retention"));
    fails(Code.WRONG_TYPE, () -> orders.getLong("cleanup.policy"));
    fails(Code.WRONG_TYPE, () -> orders.getBoolean("retention.ms"));
    thrown(NullPointerException.class, () -> orders.getString(null));
    System.out.println(orders.getString("leader.replication.throttled.replicas"));
  }

  static void race() {
    for (int round = 0; round < 60; round++) {
      closeUnderReaders(round % 2 == 0);
    }
    closeWaitsForAListener();
  }

  private static void closeUnderReaders(boolean fromListener) {
    Agent agent = Agent.open(BROKER);
    CountDownLatch reading = new CountDownLatch(3);
    List<CompletableFuture<?>> readers = new ArrayList<>();
    for (long i = reading.getCount(); i > 0; i--) {
      Runnable untilClosed = () -> {
        for (boolean first = true;; first = false) {
          equal(agent.snapshot("orders").getLong("retention.ms"), 1234L);
          agent.subscribe("orders", change -> readUnlessClosed(agent)).close();
          if (first) {
            reading.countDown();
          }
        }
      };
      readers.add(CompletableFuture.runAsync(
          () -> thrown(IllegalStateException.class, untilClosed), task -> new Thread(task).start()));
    }
    eventually(() -> reading.getCount() == 0);
    if (fromListener) {
      agent.subscribe("orders", change -> agent.close());
    } else {
      agent.close();
    }
    readers.forEach(CompletableFuture::join);
  }

  private static boolean readUnlessClosed(Agent agent) {
    try {
      return agent.snapshot("orders").exists();
    } catch (IllegalStateException closed) {
      return false;
    }
  }

  private static void closeWaitsForAListener() {
    Agent agent = Agent.open(BROKER);
    AtomicBoolean entered = new AtomicBoolean();
    AtomicBoolean left = new AtomicBoolean();
    agent.subscribe("orders", change -> {
      entered.set(true);
      eventually(() -> !readUnlessClosed(agent));
      left.set(true);
    });
    eventually(entered::get);
    agent.close();
    equal(left.get(), true);
  }

  static void cycle() {
    cycle(20);
    int threads = entries("/proc/self/task");
    int attached = Thread.getAllStackTraces().size();
    int descriptors = entries("/proc/self/fd");
    List<WeakReference<?>> listeners = cycle(1000);
    eventually(() -> {
      System.gc();
      return listeners.stream().allMatch(listener -> listener.get() == null);
    });
    eventually(() -> entries("/proc/self/task") <= threads && entries("/proc/self/fd") <= descriptors);
    equal(Thread.getAllStackTraces().size(), attached);
  }

  /** Half of the subscriptions are left for the agent to end. */
  private static List<WeakReference<?>> cycle(int times) {
    List<WeakReference<?>> listeners = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      AtomicInteger calls = new AtomicInteger();
      Consumer<Change> listener = change -> calls.incrementAndGet();
      listeners.add(new WeakReference<>(listener));
      try (Agent agent = Agent.open(BROKER)) {
        Subscription subscription = agent.subscribe("orders", listener);
        eventually(() -> calls.get() == 1);
        if (i % 2 == 0) {
          subscription.close();
        }
      }
    }
    return listeners;
  }

  private static int entries(String directory) {
    return new File(directory).list().length;
  }

  /** A state directory admits one agent, so it shows how many there are. */
  static void share() {
    BROKER.put("topicconf.state.dir", System.getProperty("state.dir"));
    ClusterPolicy first = new ClusterPolicy();
    ClusterPolicy second = new ClusterPolicy();
    first.configure(BROKER);
    second.configure(new HashMap<>(BROKER));
    first.close();
    first.close();
    thrown(PolicyViolationException.class, () -> first.validate(create(1, "1000")));
    thrown(TopicconfException.class, () -> Agent.open(BROKER));

    second.validate(create(1, "1000"));
    thrown(PolicyViolationException.class, () -> second.validate(create(200, "1000")));
    thrown(PolicyViolationException.class, () -> second.validate(create(1, "1000\0")));
    second.close();
    Agent.open(BROKER).close();
  }

  private static CreateTopicPolicy.RequestMetadata create(int partitions, String retention) {
    return new CreateTopicPolicy.RequestMetadata(
        "new", partitions, (short) 1, null, Collections.singletonMap("retention.ms", retention));
  }
}
