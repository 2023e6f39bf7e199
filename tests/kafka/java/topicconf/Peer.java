package topicconf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/**
 * Lets the C++ tests drive Apache Kafka: one JSON request on each input line, one reply on each output line.
 */
public final class Peer {
  private final Cluster cluster = new Cluster();

  private Peer() {}

  public static void main(String[] arguments) throws IOException {
    ObjectMapper json = new ObjectMapper();
    Peer peer = new Peer();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Map<String, Object> reply;
      try {
        reply = Collections.singletonMap("result", peer.call(json.readTree(line)));
      } catch (Exception failure) {
        reply = Map.of("error", failure.toString());
      }
      System.out.write(json.writeValueAsBytes(reply));
      System.out.println();
    }
    Runtime.getRuntime().halt(0);
  }

  private Object call(JsonNode request) throws Exception {
    String topic = request.path("topic").asText();
    int broker = request.path("broker").asInt();
    Map<String, String> config = strings(request.path("config"));
    switch (request.get("call").asText()) {
      case "start":
        return cluster.start(broker, properties(config));
      case "stop":
        return cluster.stop(broker);
      case "log_config":
        return cluster.logConfig(broker, topic, request.path("partition").asInt());
      case "produce":
        return cluster.produce(topic, request.path("partition").asInt(), request.path("bytes").asInt());
      case "create":
        return cluster.create(topic, config);
      case "create_by_counts":
        return cluster.createOn(broker, topic, request.path("partitions").asInt(), false);
      case "create_by_assignment":
        return cluster.createOn(broker, topic, request.path("partitions").asInt(), true);
      case "alter":
        return cluster.alter(broker, topic, config);
      case "replace":
        return cluster.replace(broker, topic, config);
      case "delete":
        return cluster.delete(topic);
      case "keys":
        return Oracle.keys();
      case "judge":
        return Oracle.each(request.get("cases"), Oracle::judge);
      case "effective":
        return Oracle.each(request.get("cases"), Oracle::effective);
      case "place":
        return Oracle.each(request.get("cases"), Oracle::place);
      case "properties":
        return Oracle.each(request.get("cases"), Oracle::parseProperties);
      case "files":
        return Oracle.each(request.get("cases"), Oracle::loadProperties);
      default:
        throw new IllegalArgumentException("no such call: " + request);
    }
  }

  static Map<String, String> strings(JsonNode object) {
    Map<String, String> strings = new TreeMap<>();
    object.fields().forEachRemaining(field -> strings.put(field.getKey(), field.getValue().asText()));
    return strings;
  }

  static Properties properties(Map<String, String> strings) {
    Properties properties = new Properties();
    properties.putAll(strings);
    return properties;
  }
}
