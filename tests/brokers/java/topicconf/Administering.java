package topicconf;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionReplica;
import org.apache.kafka.common.config.ConfigResource;

/** Kafka's own Admin API client, from 1.1 on. */
final class Administering {
  /** What every client gets from now on, in place of the address that it is given. */
  private static final Map<String, Object> LOGIN = new HashMap<>();

  private Administering() {}

  /** With SASL's PLAIN, and the user's name for a password. With no user, it logs out. */
  static boolean login(String user, String address) {
    LOGIN.clear();
    if (!user.isEmpty()) {
      LOGIN.put("bootstrap.servers", address);
      LOGIN.put("security.protocol", "SASL_PLAINTEXT");
      LOGIN.put("sasl.mechanism", "PLAIN");
      LOGIN.put("sasl.jaas.config",
          "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"" + user
              + "\" password=\"" + user + "\";");
    }
    return true;
  }

  /** One step of an incremental alter, such as APPEND. From Kafka 2.3. */
  static boolean step(String address, String topic, String operation, String key, String value)
      throws ExecutionException, InterruptedException {
    Collection<AlterConfigOp> steps = Collections.singleton(
        new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.valueOf(operation)));
    try (AdminClient admin = client(address)) {
      admin.incrementalAlterConfigs(Collections.singletonMap(resource(topic), steps)).all().get();
    }
    return true;
  }

  static boolean create(String address, String topic, int partitions, Map<String, String> config)
      throws ExecutionException, InterruptedException {
    try (AdminClient admin = client(address)) {
      admin.createTopics(Collections.singleton(new NewTopic(topic, partitions, (short) 1).configs(config)))
          .all()
          .get();
    }
    return true;
  }

  static boolean widen(String address, String topic, int partitions)
      throws ExecutionException, InterruptedException {
    try (AdminClient admin = client(address)) {
      admin.createPartitions(Collections.singletonMap(topic, NewPartitions.increaseTo(partitions)))
          .all()
          .get();
    }
    return true;
  }

  /** Sets some keys, and means to keep the others. An empty topic means the cluster's defaults. */
  static boolean alter(String address, String topic, Map<String, String> config)
      throws ExecutionException, InterruptedException {
    ConfigResource resource = resource(topic);
    try (AdminClient admin = client(address)) {
      if (Arrays.stream(AdminClient.class.getMethods())
              .anyMatch(method -> method.getName().equals("incrementalAlterConfigs"))) {
        Collection<AlterConfigOp> steps =
            config.entrySet()
                .stream()
                .map(entry
                    -> new AlterConfigOp(
                        new ConfigEntry(entry.getKey(), entry.getValue()), AlterConfigOp.OpType.SET))
                .collect(Collectors.toList());
        admin.incrementalAlterConfigs(Collections.singletonMap(resource, steps)).all().get();
      } else {
        describeAndReplace(admin, resource, config);
      }
    }
    return true;
  }

  /** The older request, which drops every key that it leaves out. */
  @SuppressWarnings("deprecation")
  static boolean replace(String address, String topic, Map<String, String> config, boolean onlyValidate)
      throws ExecutionException, InterruptedException {
    Config whole = new Config(config.entrySet()
            .stream()
            .map(entry -> new ConfigEntry(entry.getKey(), entry.getValue()))
            .collect(Collectors.toList()));
    try (AdminClient admin = client(address)) {
      admin
          .alterConfigs(Collections.singletonMap(resource(topic), whole),
              new AlterConfigsOptions().validateOnly(onlyValidate))
          .all()
          .get();
    }
    return true;
  }

  static boolean delete(String address, String topic) throws ExecutionException, InterruptedException {
    try (AdminClient admin = client(address)) {
      admin.deleteTopics(Collections.singleton(topic)).all().get();
    }
    return true;
  }

  /** Of the first partition. */
  static boolean deleteRecords(String address, String topic, long before)
      throws ExecutionException, InterruptedException {
    try (AdminClient admin = client(address)) {
      admin
          .deleteRecords(
              Collections.singletonMap(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(before)))
          .all()
          .get();
    }
    return true;
  }

  /** Begins to move that broker's replica of the first partition to another of its log directories. */
  static boolean move(String address, String topic, int broker, String directory)
      throws ExecutionException, InterruptedException {
    try (AdminClient admin = client(address)) {
      admin
          .alterReplicaLogDirs(
              Collections.singletonMap(new TopicPartitionReplica(topic, 0, broker), directory))
          .all()
          .get();
    }
    return true;
  }

  /** With no topic, the whole cluster's defaults; and with `#ID`, that broker's. */
  private static ConfigResource resource(String topic) {
    if (topic.startsWith("#")) {
      return new ConfigResource(ConfigResource.Type.BROKER, topic.substring(1));
    }
    return new ConfigResource(
        topic.isEmpty() ? ConfigResource.Type.BROKER : ConfigResource.Type.TOPIC, topic);
  }

  /** What a careful client does before Kafka 2.3. */
  @SuppressWarnings("deprecation")
  private static void describeAndReplace(AdminClient admin, ConfigResource resource,
      Map<String, String> config) throws ExecutionException, InterruptedException {
    Map<String, ConfigEntry> whole = new HashMap<>();
    for (ConfigEntry entry :
        admin.describeConfigs(Collections.singleton(resource)).all().get().get(resource).entries()) {
      if (resource.type() != ConfigResource.Type.TOPIC
          || entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
        whole.put(entry.name(), entry);
      }
    }
    config.forEach((key, value) -> whole.put(key, new ConfigEntry(key, value)));
    admin.alterConfigs(Collections.singletonMap(resource, new Config(whole.values()))).all().get();
  }

  static AdminClient client(String address) {
    Map<String, Object> settings = new HashMap<>(LOGIN);
    settings.putIfAbsent("bootstrap.servers", address);
    settings.put("client.id", "peer");
    return AdminClient.create(settings);
  }
}
