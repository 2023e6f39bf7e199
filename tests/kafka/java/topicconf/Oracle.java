package topicconf;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import kafka.server.KafkaConfig;
import org.apache.kafka.admin.AdminUtils;
import org.apache.kafka.admin.BrokerMetadata;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.server.config.ServerTopicConfigSynonyms;
import org.apache.kafka.storage.internals.log.LogConfig;

/** Asks Kafka's own classes what they make of an input. */
final class Oracle {
  private Oracle() {}

  /** One answer for each case; null where Kafka throws. */
  static List<Object> each(JsonNode cases, Function<JsonNode, Object> ask) {
    List<Object> answers = new ArrayList<>();
    for (JsonNode input : cases) {
      answers.add(answer(() -> ask.apply(input)));
    }
    return answers;
  }

  static Map<String, Object> keys() {
    Map<String, Object> keys = new TreeMap<>();
    LogConfig.configKeys().forEach((name, key) -> {
      List<List<Object>> synonyms = new ArrayList<>();
      ServerTopicConfigSynonyms.ALL_TOPIC_CONFIG_SYNONYMS.getOrDefault(name, List.of())
          .forEach(synonym -> synonyms.add(List.of(synonym.name(), synonym.converter().apply("1"))));
      keys.put(name,
          Map.of("type", key.type.name(), "default", ConfigDef.convertToString(key.defaultValue, key.type),
              "synonyms", synonyms));
    });
    return keys;
  }

  /** Whether Kafka's tools would write these overrides, and the values that a broker loads from them. */
  static Object judge(JsonNode overrides) {
    Properties properties = Peer.properties(Peer.strings(overrides));
    Map<String, Object> verdict = new TreeMap<>();
    verdict.put("writes", answer(() -> {
      LogConfig.validate(properties);
      return true;
    }) != null);
    verdict.put("loads", answer(() -> {
      Map<String, String> values = values(new LogConfig(properties));
      values.keySet().retainAll(properties.keySet());
      return values;
    }));
    return verdict;
  }

  static Object effective(JsonNode input) {
    Properties server = Peer.properties(Peer.strings(input.get("server")));
    server.put("zookeeper.connect", "unused:1");
    if (server.containsKey("log.message.format.version")) {
      server.put("inter.broker.protocol.version", "2.8"); // Later protocols ignore the format.
    }
    // A broker builds its default LogConfig as it starts, so that too must be valid.
    LogConfig defaults = new LogConfig(KafkaConfig.fromProps(server, false).extractLogConfigMap());
    return values(
        LogConfig.fromProps(defaults.originals(), Peer.properties(Peer.strings(input.get("topic")))));
  }

  static Object place(JsonNode input) {
    List<BrokerMetadata> brokers = new ArrayList<>();
    for (JsonNode rack : input.get("racks")) {
      brokers.add(
          new BrokerMetadata(brokers.size(), Optional.of(rack.asText()).filter(name -> !name.isEmpty())));
    }
    return List.copyOf(
        new TreeMap<>(AdminUtils.assignReplicasToBrokers(brokers, input.get("partitions").asInt(),
                          input.get("replicas").asInt(), input.get("start").asInt(), 0))
            .values());
  }

  static Object parseProperties(JsonNode text) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text.asText()));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return properties;
  }

  /** As a starting broker reads its file. */
  static Object loadProperties(JsonNode file) {
    try {
      return Utils.loadProps(file.asText());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static Map<String, String> values(LogConfig config) {
    Map<String, String> values = new TreeMap<>();
    LogConfig.configKeys().forEach(
        (name, key) -> values.put(name, ConfigDef.convertToString(config.values().get(name), key.type)));
    // These two are not used as they are set, but fall back on an older key.
    values.put("message.timestamp.before.max.ms", Long.toString(config.messageTimestampBeforeMaxMs));
    values.put("message.timestamp.after.max.ms", Long.toString(config.messageTimestampAfterMaxMs));
    return values;
  }

  private static Object answer(Supplier<Object> question) {
    try {
      return question.get();
    } catch (RuntimeException refusal) {
      return null;
    }
  }
}
