package topicconf.kafka;

import com.yammer.metrics.core.MetricsRegistry;
import com.yammer.metrics.core.MetricsRegistryListener;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.LongFunction;
import kafka.server.ConfigHandler;
import kafka.zk.AdminZkClient;
import kafka.zookeeper.ZooKeeperClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the guard into a broker. Each hook falls back on what Kafka would have done. */
final class Hooks {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

  private final Pointer agent;
  private final Pointer guard;
  private final List<Undo> undos = new ArrayList<>();

  private boolean guardsRequests;

  private interface Undo {
    void run() throws IllegalAccessException;
  }

  Hooks(Pointer agent, Pointer guard) {
    this.agent = agent;
    this.guard = guard;
  }

  /** {@code beforeClose} is run when the broker stops. */
  GuardedReads guardReads(KafkaInternals broker, Runnable beforeClose) throws ReflectiveOperationException {
    Field client = Reflection.fieldNamed(broker.zooKeeper(), "zooKeeperClient");
    GuardedReads reads =
        GuardedReads.inPlaceOf((ZooKeeperClient) client.get(broker.zooKeeper()), guard, beforeClose);
    replace(broker.zooKeeper(), client, reads);
    return reads;
  }

  synchronized void listen(MetricsRegistryListener listener) throws ReflectiveOperationException {
    MetricsRegistry registry = KafkaInternals.registry();
    registry.addListener(listener);
    undos.add(() -> registry.removeListener(listener));
  }

  /** Once the broker has a config manager. */
  void guardChanges(KafkaInternals broker, LiveBroker live) throws ReflectiveOperationException {
    Object manager = broker.configManager();
    Field handlers = Reflection.fieldNamed(manager, "configHandlers");
    ConfigHandler kafkas = (ConfigHandler) scala.collection.Map.class.getMethod("apply", Object.class)
                               .invoke(handlers.get(manager), "topics");
    live.attach(kafkas);
    Method updated = scala.collection.immutable.Map.class.getMethod("updated", Object.class, Object.class);
    replace(manager, handlers, updated.invoke(handlers.get(manager), "topics", new TopicHandler(kafkas)));
  }

  /** The same. Only the first call does anything. */
  synchronized void guardRequests(KafkaInternals broker, GuardedReads reads)
      throws ReflectiveOperationException {
    if (guardsRequests) {
      return;
    }
    guardsRequests = true;
    Object admin = broker.adminManager();
    Field client = Reflection.fieldNamed(admin, "adminZkClient");
    replace(admin, client,
        GuardedWrites.inPlaceOf(
            (AdminZkClient) client.get(admin), broker, agent, new Signer(broker, reads, agent)));
    if (admin.getClass().getName().equals("kafka.server.ZkAdminManager")) {
      Object support = broker.zooKeeperSupport();
      replace(support, Reflection.fieldNamed(support, "adminManager"), ExplainedDeletions.inPlaceOf(admin));
    }
  }

  synchronized void remove() throws IllegalAccessException {
    guardsRequests = true; // So that none is put in after this.
    for (Undo undo : undos) {
      undo.run();
    }
    undos.clear();
  }

  private synchronized void replace(Object owner, Field field, Object value) throws IllegalAccessException {
    Object original = field.get(owner);
    field.set(owner, value);
    undos.add(() -> field.set(owner, original));
  }

  /** Null if the guard has stopped, or fails. */
  static <T> T ask(Pointer pointer, LongFunction<T> call) {
    try {
      return pointer.get(call);
    } catch (IllegalStateException stopped) {
      return null;
    } catch (RuntimeException failure) {
      sayFailed(failure);
      return null;
    }
  }

  static void sayFailed(Throwable failure) {
    LOG.error("the topicconf guard left a config or a request to Kafka, as it failed on it", failure);
  }

  /** Stands between Kafka's listener and its handler, so that an older config never lands last. */
  private final class TopicHandler implements ConfigHandler {
    private final ConfigHandler kafkas;

    private TopicHandler(ConfigHandler kafkas) {
      this.kafkas = kafkas;
    }

    @Override
    public void processConfigChanges(String topic, Properties read) {
      Boolean heard = ask(guard, address -> {
        Native.feed(address, Native.bytes(topic));
        return true;
      });
      if (heard == null) {
        kafkas.processConfigChanges(topic, read);
      }
    }
  }
}
