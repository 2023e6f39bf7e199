package topicconf.kafka;

import com.yammer.metrics.core.Metric;
import com.yammer.metrics.core.MetricName;
import com.yammer.metrics.core.MetricsRegistry;
import java.io.File;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import kafka.log.LogManager;
import kafka.server.KafkaServer;
import kafka.utils.Pool;
import kafka.zk.KafkaZkClient;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import scala.Option;

/** The parts of a broker, from 1.1 to 3.9. Each is null until the broker's start has made it. */
final class KafkaInternals {
  private static final String[] REGISTRIES = {"org.apache.kafka.server.metrics.KafkaYammerMetrics",
      "kafka.metrics.KafkaYammerMetrics", "com.yammer.metrics.Metrics"};

  private final KafkaServer server;

  private KafkaInternals(KafkaServer server) {
    this.server = server;
  }

  /** The first broker of this JVM, by way of the gauge that it registers as it is made. */
  static KafkaInternals find() throws ReflectiveOperationException {
    for (Map.Entry<MetricName, Metric> metric : registry().allMetrics().entrySet()) {
      if (metric.getKey().getMBeanName().equals("kafka.server:type=KafkaServer,name=BrokerState")) {
        KafkaInternals broker = new KafkaInternals(Reflection.holding(metric.getValue(), KafkaServer.class));
        if (broker.flag("isStartingUp") || broker.flag("startupComplete")) {
          return broker;
        }
      }
    }
    throw new IllegalStateException(
        "no broker in ZooKeeper mode was found, or it is not the first of this JVM");
  }

  static MetricsRegistry registry() throws ReflectiveOperationException {
    for (String name : REGISTRIES) {
      if (KafkaServer.class.getClassLoader().getResource(name.replace('.', '/') + ".class") != null) {
        return (MetricsRegistry) Class.forName(name).getMethod("defaultRegistry").invoke(null);
      }
    }
    throw new ClassNotFoundException("the broker has no registry of metrics");
  }

  /** Its server.properties as it has resolved them, with the id that it has. */
  Map<String, Object> properties() throws ReflectiveOperationException {
    Map<String, Object> properties = new HashMap<>();
    ((Map<?, ?>) Reflection.call(server.config(), "originalsFromThisConfig"))
        .forEach((name, value) -> properties.put(name.toString(), value));
    properties.put("broker.id", server.config().brokerId());
    return properties;
  }

  boolean isStopping() {
    try {
      return flag("isShuttingDown") || !(flag("isStartingUp") || flag("startupComplete"));
    } catch (ReflectiveOperationException unknown) {
      return false;
    }
  }

  private boolean flag(String name) throws ReflectiveOperationException {
    return ((AtomicBoolean) Reflection.named(server, name)).get();
  }

  KafkaZkClient zooKeeper() {
    return server.zkClient();
  }

  LogManager logManager() {
    return server.logManager();
  }

  static Class<?> logClass() throws ClassNotFoundException {
    boolean unified = KafkaServer.class.getClassLoader().getResource("kafka/log/UnifiedLog.class") != null;
    return Class.forName(unified ? "kafka.log.UnifiedLog" : "kafka.log.Log");
  }

  /** The partition's current log, or null. */
  Object log(TopicPartition partition) {
    Option<?> log = logManager() == null ? Option.empty() : logManager().getLog(partition, false);
    return log.isDefined() ? log.get() : null;
  }

  /** Whether it is still that partition's log, or the copy that is being made of it. */
  boolean hosts(TopicPartition partition, Object log) {
    return log(partition) == log || logManager().getLog(partition, true).contains(log);
  }

  /** Whether a copy of its log is being made in another log directory. */
  boolean isMoving(TopicPartition partition) {
    return logManager().getLog(partition, true).isDefined();
  }

  /** Else the cleaner would drop a tombstone, and leave the older value that has come back. */
  void cleanAgain(TopicPartition partition, File folder, long from) {
    if (logManager().cleaner() != null) {
      logManager().cleaner().maybeTruncateCheckpoint(folder.getParentFile(), partition, from);
    }
  }

  /** It takes no lock. */
  @SuppressWarnings("unchecked")
  boolean leads(TopicPartition name) throws ReflectiveOperationException {
    Object replicas = Reflection.call(server, "replicaManager");
    Object hosted = replicas == null
        ? null
        : ((Pool<Object, Object>) Reflection.named(replicas, "allPartitions")).get(name);
    if (hosted == null || hosted.getClass().getName().contains("Offline")) {
      return false;
    }
    Object partition =
        Reflection.has(hosted, "leaderReplicaIdOpt") ? hosted : Reflection.named(hosted, "partition");
    return Reflection.named(partition, "leaderReplicaIdOpt").equals(Option.apply(server.config().brokerId()));
  }

  /** Writes down where each log starts, if that is not at its first segment. */
  void checkpointStarts() {
    logManager().checkpointLogStartOffsets();
  }

  /** What holds the groups that this broker coordinates. From Kafka 3.4 an adapter lies in between. */
  Object groupManager() throws ReflectiveOperationException {
    Object coordinator = Reflection.call(server, "groupCoordinator");
    if (coordinator != null && Reflection.has(coordinator, "coordinator")) {
      coordinator = Reflection.named(coordinator, "coordinator");
    }
    return coordinator == null ? null : Reflection.named(coordinator, "groupManager");
  }

  Object adminManager() throws ReflectiveOperationException {
    return Reflection.call(server, "adminManager");
  }

  /** Where the handler of requests has its admin manager, from Kafka 2.8. */
  Object zooKeeperSupport() throws ReflectiveOperationException {
    return Reflection.named(Reflection.call(server, "dataPlaneRequestProcessor"), "metadataSupport");
  }

  boolean setsAcls() throws ReflectiveOperationException {
    return (Boolean) Reflection.call(server.config(), "zkEnableSecureAcls");
  }

  Object configManager() throws ReflectiveOperationException {
    return Reflection.named(server, "dynamicConfigManager");
  }

  /** The thread on which the broker hears change entries. */
  Thread listener() throws ReflectiveOperationException {
    return (Thread) Reflection.named(Reflection.named(configManager(), "configChangeListener"), "thread");
  }

  /** What a topic with no overrides gets now. Each change makes a new one. */
  AbstractConfig defaults() throws ReflectiveOperationException {
    return (AbstractConfig) Reflection.call(logManager(), "currentDefaultConfig");
  }

  /** As Kafka's listener would. That may apply a newer reading meanwhile, so this ends only on the newest. */
  void reloadDefaults() throws ReflectiveOperationException {
    Object dynamic = Reflection.named(server.config(), "dynamicConfig");
    int id = server.config().brokerId();
    Properties[] applied = null;
    for (;;) {
      Properties[] read = {zooKeeper().getEntityConfigs("brokers", "<default>"),
          zooKeeper().getEntityConfigs("brokers", Integer.toString(id))};
      if (Arrays.equals(read, applied)) {
        return;
      }
      update(dynamic, "updateDefaultConfig", read[0]);
      update(dynamic, "updateBrokerConfig", id, read[1]);
      applied = read;
    }
  }

  /** Later releases have one more argument, which says whether to log every setting. */
  private static void update(Object dynamic, String name, Object... arguments)
      throws ReflectiveOperationException {
    Method method = Arrays.stream(dynamic.getClass().getMethods())
                        .filter(candidate -> candidate.getName().equals(name))
                        .findAny()
                        .orElseThrow(() -> new NoSuchMethodException(name));
    Object[] all = Arrays.copyOf(arguments, method.getParameterCount());
    Arrays.fill(all, arguments.length, all.length, false);
    method.invoke(dynamic, all);
  }
}
