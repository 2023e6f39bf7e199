package topicconf.kafka;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;

/**
 * Puts who made a request into its change entry, on the broker's own ZooKeeper session. If that fails, the
 * request goes on unsigned.
 */
final class Signer {
  static final String ENTRY = "/config/changes/config_change_";

  private final KafkaInternals broker;
  private final GuardedReads client;
  private final Pointer agent;

  /** A config znode as it was read. */
  private static final class Reading {
    private byte[] data;
    private long[] stamp;
  }

  Signer(KafkaInternals broker, GuardedReads client, Pointer agent) {
    this.broker = broker;
    this.client = client;
    this.agent = agent;
  }

  /** Runs Kafka's own {@code write} of that znode, which ends with an entry. */
  void alter(String path, boolean withValues, Runnable write) {
    Reading before = read(path, withValues);
    UnaryOperator<byte[]> sign = entry -> {
      Reading after = before == null ? null : read(path, withValues);
      return after == null ? null
                           : Hooks.ask(agent,
                                 address
                                 -> Native.signEntry(address, entry, CurrentRequest.client(), before.data,
                                     before.stamp, after.data, after.stamp));
    };
    client.editingNextEntry(sign, write);
  }

  /**
   * Kafka's marker holds nothing and is soon gone, so this writes it together with an entry. False if the
   * marker is left to Kafka.
   */
  boolean markForDeletion(String topic) {
    Reading config = read("/config/topics/" + topic, true);
    byte[] entry = config == null ? null
                                  : Hooks.ask(agent,
                                        address
                                        -> Native.deletionEntry(address, Native.bytes(topic),
                                            CurrentRequest.client(), config.data, config.stamp));
    if (entry == null) {
      return false;
    }
    try {
      String marker = "/admin/delete_topics/" + topic;
      client.session().multi(Arrays.asList(Op.check("/brokers/topics/" + topic, -1),
          Op.create(marker, null, aclOf(marker), CreateMode.PERSISTENT),
          Op.create(ENTRY, entry, aclOf(ENTRY), CreateMode.PERSISTENT_SEQUENTIAL)));
      return true;
    } catch (KeeperException forKafkaToReport) {
      return false;
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ReflectiveOperationException | RuntimeException failure) {
      Hooks.sayFailed(failure);
      return false;
    }
  }

  /** Null if it fails. It goes round the guard, which would take it for a read of Kafka's. */
  private Reading read(String path, boolean withValues) {
    Reading reading = new Reading();
    try {
      Stat stat = new Stat();
      byte[] data = client.session().getData(path, false, stat);
      reading.data = withValues ? data : null;
      reading.stamp = GuardedReads.stampOf(stat);
    } catch (KeeperException.NoNodeException missing) {
      reading.stamp = GuardedReads.stampOf(GuardedReads.missing());
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    } catch (KeeperException | ReflectiveOperationException | RuntimeException failure) {
      Hooks.sayFailed(failure);
    }
    return reading.stamp == null ? null : reading;
  }

  private List<ACL> aclOf(String path) throws ReflectiveOperationException {
    Object grants = Class.forName("kafka.zk.ZkData")
                        .getMethod("defaultAcls", boolean.class, String.class)
                        .invoke(null, broker.setsAcls(), path);
    List<ACL> acl = new ArrayList<>();
    Reflection.items(grants).forEach(grant -> acl.add((ACL) grant));
    return acl;
  }
}
