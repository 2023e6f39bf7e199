package topicconf;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kafka.log.UnifiedLog;
import kafka.server.KafkaConfig;
import kafka.server.KafkaServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;
import scala.Option;

/** Unmodified Kafka brokers in this JVM, and clients of them. */
final class Cluster {
  private final TreeMap<Integer, KafkaServer> brokers = new TreeMap<>();

  boolean start(int id, Properties settings) {
    KafkaServer broker =
        new KafkaServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM, Option.apply("b" + id), false);
    broker.startup();
    return brokers.put(id, broker) == null;
  }

  boolean stop(int id) {
    KafkaServer broker = brokers.remove(id);
    broker.shutdown();
    broker.awaitShutdown();
    return true;
  }

  /** What the broker's log really uses, or null if it has none. DescribeConfigs would only read ZooKeeper. */
  Map<String, String> logConfig(int id, String topic, int partition) {
    Option<UnifiedLog> log = brokers.get(id).logManager().getLog(new TopicPartition(topic, partition), false);
    return log.isEmpty() ? null : Oracle.values(log.get().config());
  }

  /** Returns the record's offset. */
  long produce(String topic, int partition, int bytes) throws ExecutionException, InterruptedException {
    Map<String, Object> settings = new HashMap<>(clientSettings());
    settings.put("acks", "all");
    try (KafkaProducer<byte[], byte[]> producer =
             new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      return producer.send(new ProducerRecord<>(topic, partition, new byte[1], new byte[bytes]))
          .get()
          .offset();
    }
  }

  boolean create(String topic, Map<String, String> config) throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(clientSettings())) {
      admin.createTopics(List.of(new NewTopic(topic, 1, (short) 2).configs(config))).all().get();
    }
    return true;
  }

  /** With one replica of each partition. */
  boolean createOn(int id, String topic, int partitions, boolean assigned)
      throws ExecutionException, InterruptedException {
    NewTopic request = assigned
        ? new NewTopic(topic,
              IntStream.range(0, partitions).boxed().collect(Collectors.toMap(p -> p, p -> List.of(id))))
        : new NewTopic(topic, partitions, (short) 1);
    try (Admin admin = Admin.create(clientSettings(id))) {
      admin.createTopics(List.of(request)).all().get();
    }
    return true;
  }

  /** The older call, which replaces all overrides. */
  @SuppressWarnings("deprecation")
  boolean replace(int id, String topic, Map<String, String> config)
      throws ExecutionException, InterruptedException {
    Config whole =
        new Config(config.keySet().stream().map(key -> new ConfigEntry(key, config.get(key))).toList());
    try (Admin admin = Admin.create(clientSettings(id))) {
      admin.alterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), whole)).all().get();
    }
    return true;
  }

  /** An empty topic means the cluster's defaults, and an empty value deletes its key. */
  boolean alter(int id, String topic, Map<String, String> config)
      throws ExecutionException, InterruptedException {
    ConfigResource resource =
        new ConfigResource(topic.isEmpty() ? ConfigResource.Type.BROKER : ConfigResource.Type.TOPIC, topic);
    List<AlterConfigOp> steps = config.entrySet().stream().map(Cluster::toStep).collect(Collectors.toList());
    try (Admin admin = Admin.create(clientSettings(id))) {
      admin.incrementalAlterConfigs(Map.of(resource, steps)).all().get();
    }
    return true;
  }

  boolean delete(String topic) throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(clientSettings())) {
      admin.deleteTopics(List.of(topic)).all().get();
    }
    return true;
  }

  private static AlterConfigOp toStep(Map.Entry<String, String> entry) {
    AlterConfigOp.OpType type =
        entry.getValue().isEmpty() ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET;
    return new AlterConfigOp(new ConfigEntry(entry.getKey(), entry.getValue()), type);
  }

  private Map<String, Object> clientSettings() {
    return clientSettings(-1);
  }

  /** For broker `id`, or if that is not running for the lowest that is. */
  private Map<String, Object> clientSettings(int id) {
    String listener =
        brokers.getOrDefault(id, brokers.firstEntry().getValue()).config().getString("listeners");
    return Map.of("bootstrap.servers", listener.substring(listener.lastIndexOf('/') + 1));
  }
}
