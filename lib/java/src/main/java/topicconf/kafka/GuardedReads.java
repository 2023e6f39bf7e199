package topicconf.kafka;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import kafka.zookeeper.AsyncRequest;
import kafka.zookeeper.AsyncResponse;
import kafka.zookeeper.CreateRequest;
import kafka.zookeeper.GetChildrenResponse;
import kafka.zookeeper.GetDataResponse;
import kafka.zookeeper.ZooKeeperClient;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import scala.collection.Seq;
import scala.collection.mutable.ArrayBuffer;

/**
 * Stands in for a broker's ZooKeeper client, so that every config that the broker reads passes the guard
 * first: for loading a log, for a change entry, for a client, or for an election.
 *
 * <p>It is a copy of the real client, and shares its tables of handlers. The real one alone gets each new
 * session, so all that uses the session is passed on to it.
 */
final class GuardedReads extends ZooKeeperClient {
  private static final ThreadLocal<UnaryOperator<byte[]>> ENTRY_EDIT = new ThreadLocal<>();

  private ZooKeeperClient real;
  private Pointer guard;
  private Runnable beforeClose;
  private volatile Runnable beforeRequests;
  private volatile Thread loader;
  private String topicsOnDisk;

  /** Never called: the arguments differ between releases, and it would open a session. */
  private GuardedReads() {
    super(null, 0, 0, 0, null, null, null, null, null);
  }

  static GuardedReads inPlaceOf(ZooKeeperClient real, Pointer guard, Runnable beforeClose)
      throws ReflectiveOperationException {
    GuardedReads reads = Reflection.copyAs(GuardedReads.class, real);
    reads.real = real;
    reads.guard = guard;
    reads.beforeClose = beforeClose;
    return reads;
  }

  /**
   * Kafka asks for the configs only of the topics that it has just listed, and loads any other log on its
   * defaults. So this thread's next listing also gets {@code topics}, each of which has a comma after it.
   */
  void addToNextListing(String topics) {
    topicsOnDisk = topics;
    loader = Thread.currentThread();
  }

  /** With null, nothing is run any more. */
  void runBeforeRequests(Runnable step) {
    beforeRequests = step;
  }

  /** Runs {@code write}, and gives its change entry the bytes that {@code edit} makes of Kafka's, if any. */
  void editingNextEntry(UnaryOperator<byte[]> edit, Runnable write) {
    ENTRY_EDIT.set(edit);
    try {
      write.run();
    } finally {
      ENTRY_EDIT.remove();
    }
  }

  ZooKeeper session() throws ReflectiveOperationException {
    return (ZooKeeper) Reflection.named(real, "zooKeeper");
  }

  static Stat missing() {
    return new Stat(0, 0, 0, 0, -1, 0, 0, 0, 0, 0, 0);
  }

  static long[] stampOf(Stat stat) {
    return new long[] {stat.getCzxid(), stat.getMzxid(), stat.getMtime(), stat.getVersion()};
  }

  @Override
  public <Req extends AsyncRequest> Seq<AsyncResponse> handleRequests(Seq<Req> requests) {
    Runnable step = beforeRequests;
    if (step != null) {
      step.run();
    }
    if (ENTRY_EDIT.get() != null) {
      Reflection.items(requests).forEach(GuardedReads::editEntry);
    }
    Seq<AsyncResponse> responses = real.handleRequests(requests);
    for (Object response : Reflection.items(responses)) {
      if (response instanceof GetDataResponse) {
        vet((GetDataResponse) response);
      } else if (loader == Thread.currentThread() && response instanceof GetChildrenResponse) {
        complete((GetChildrenResponse) response);
      }
    }
    return responses;
  }

  private static void editEntry(Object request) {
    UnaryOperator<byte[]> edit = ENTRY_EDIT.get();
    if (edit == null || !(request instanceof CreateRequest)
        || !((CreateRequest) request).path().equals(Signer.ENTRY)) {
      return;
    }
    ENTRY_EDIT.remove(); // Kafka sends it again after a lost connection.
    try {
      byte[] edited = edit.apply(((CreateRequest) request).data());
      if (edited != null) {
        Reflection.set(request, "data", edited);
      }
    } catch (RuntimeException failure) {
      Hooks.sayFailed(failure);
    }
  }

  private void vet(GetDataResponse read) {
    Code code = read.resultCode();
    if (!read.path().startsWith("/config/")
        || !(code == Code.OK || code == Code.NONODE || code == Code.NOAUTH)) {
      return;
    }
    Stat stat = code == Code.OK ? read.stat() : missing();
    byte[] data = read.data() == null && code != Code.NOAUTH ? new byte[0] : read.data();
    Hooks.ask(guard, address -> {
      byte[] better = Native.vet(address, Native.bytes(read.path()), data, stampOf(stat));
      if (better != null) {
        Reflection.set(read, "data", better);
        Reflection.set(read, "stat", stat);
        Reflection.set(read, "resultCode", Code.OK);
      }
      return better;
    });
  }

  private void complete(GetChildrenResponse listing) {
    if (listing.resultCode() != Code.OK || !listing.path().equals("/brokers/topics")) {
      return;
    }
    loader = null;
    Set<Object> topics = new LinkedHashSet<>(Reflection.items(listing.children()));
    topics.addAll(Arrays.asList(topicsOnDisk.split(",")));
    topics.remove("");
    try {
      Object all = ArrayBuffer.class.getConstructor().newInstance();
      Method add =
          ArrayBuffer.class.getMethod("$plus$eq", Object.class); // Its type differs between releases.
      for (Object topic : topics) {
        add.invoke(all, topic);
      }
      Reflection.set(listing, "children", all);
    } catch (ReflectiveOperationException | RuntimeException failure) {
      Hooks.sayFailed(failure);
    }
  }

  /** A broker does this as it stops, once its logs are closed. */
  @Override
  public void close() {
    beforeClose.run();
    real.close();
  }

  @Override
  public void waitUntilConnected() {
    real.waitUntilConnected();
  }

  @Override
  public ZooKeeper.States connectionState() {
    return real.connectionState();
  }

  @Override
  public long sessionId() {
    return real.sessionId();
  }

  @Override
  public ZooKeeper currentZooKeeper() {
    return real.currentZooKeeper();
  }
}
