package topicconf;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import javax.management.ObjectName;

/**
 * Runs one broker of whichever Kafka is on the class path. Its arguments are the broker's properties, as
 * KEY=VALUE. Each input line is a request, with tabs between its words, and gets a line that starts with "ok"
 * or "error". A broker that cannot start ends the process.
 */
public final class BrokerPeer {
  private final Server server;
  private final String address;
  private final Transactions transactions;
  private Probe probe;

  private BrokerPeer(Properties properties) throws ReflectiveOperationException {
    server = new Server(properties);
    address = properties.getProperty("listeners").split(",")[0].replace("PLAINTEXT://", "");
    transactions = new Transactions(address);
  }

  public static void main(String[] arguments) {
    try {
      Properties properties = new Properties();
      properties.putAll(settings(Arrays.asList(arguments)));
      new BrokerPeer(properties).serve();
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0);
  }

  private void serve() throws Exception {
    System.out.println("ok\tstarted");
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      try {
        System.out.println("ok\t" + call(Arrays.asList(line.split("\t"))));
      } catch (Exception failure) {
        System.out.println(("error\t" + failure + " " + failure.getCause()).replace('\n', ' '));
      }
    }
  }

  private Object call(List<String> words) throws Exception {
    String subject = words.size() > 1 ? words.get(1) : "";
    List<String> rest = words.subList(Math.min(2, words.size()), words.size());
    switch (words.get(0)) {
      case "values":
        return String.join(",", server.values(subject, rest.get(0)));
      case "keys":
        return LogConfigs.values(server.config(subject))
            .keySet()
            .stream()
            .map(String::valueOf)
            .sorted()
            .collect(Collectors.joining(" "));
      case "load":
        return LogConfigs.load(server.config(subject).getClass(), rest.get(0), rest.subList(1, rest.size()));
      case "produce-once":
        return Producing.once(address, subject);
      case "produce-idempotently":
        return Producing.idempotently(address, subject);
      case "truncate":
        return server.truncate(subject, Long.parseLong(rest.get(0)));
      case "await":
        return server.await(subject, rest.get(0), rest.get(1));
      case "logs":
        return server.logs(subject).size();
      case "records":
        return server.records(subject);
      case "clean":
        return server.clean();
      case "throttled":
        return server.throttled(subject);
      case "quota":
        return server.produceQuota(subject);
      case "stop":
        return server.stop();
      case "jmx":
        return ManagementFactory.getPlatformMBeanServer().getAttribute(new ObjectName(subject), rest.get(0));
      case "produce":
        return Producing.oldRecords(
            address, subject, Integer.parseInt(rest.get(0)), Integer.parseInt(rest.get(1)));
      case "consume":
        return Consuming.count(address, subject, Integer.parseInt(rest.get(0)), Long.parseLong(rest.get(1)));
      case "number":
        return Producing.numbered(address, subject, Integer.parseInt(rest.get(0)),
            Integer.parseInt(rest.get(1)), Integer.parseInt(rest.get(2)));
      case "begin":
        return transactions.begin(subject, rest.get(0), Integer.parseInt(rest.get(1)));
      case "commit":
      case "abort":
        return transactions.end(subject, words.get(0).equals("commit"));
      case "digest":
        return Consuming.digest(
            address, subject, Integer.parseInt(rest.get(0)), Integer.parseInt(rest.get(1)));
      case "probe":
        probe = new Probe(address, subject);
        return true;
      case "longest-wait":
        return probe.finish();
      case "span":
        return server.span(subject, rest.get(0));
      case "delete-records":
        return Administering.deleteRecords(address, subject, Long.parseLong(rest.get(0)));
      case "move":
        return Administering.move(address, subject, Integer.parseInt(rest.get(0)), rest.get(1));
      case "spread":
        return Producing.spread(address, subject, Integer.parseInt(rest.get(0)),
            Integer.parseInt(rest.get(1)), Long.parseLong(rest.get(2)), Long.parseLong(rest.get(3)));
      case "scatter":
        return Producing.scatter(address, subject, Integer.parseInt(rest.get(0)),
            Integer.parseInt(rest.get(1)), Long.parseLong(rest.get(2)));
      case "replace":
      case "validate":
        return Administering.replace(address, subject, settings(rest), words.get(0).equals("validate"));
      case "login":
        return Administering.login(subject, rest.isEmpty() ? "" : rest.get(0));
      case "allow":
        return Granting.allow(address, subject);
      case "step":
        return Administering.step(address, subject, rest.get(0), rest.get(1), rest.get(2));
      case "offset":
        return Consuming.committed(address, subject, rest.isEmpty() ? null : Long.valueOf(rest.get(0)));
      case "stand":
      case "join":
        return Grouping.commit(
            address, subject, rest.get(0), Long.parseLong(rest.get(1)), words.get(0).equals("join"));
      case "stood":
        return Grouping.commitLongAgo(address, subject, rest.get(0), Integer.parseInt(rest.get(1)),
            Long.parseLong(rest.get(2)), Long.parseLong(rest.get(3)));
      case "resume":
        return Grouping.resume(address, subject, rest.get(0));
      case "delete":
        return Administering.delete(address, subject);
      case "unset":
        return Administering.step(address, subject, "DELETE", rest.get(0), null);
      case "flood":
        return Producing.flood(address, subject, Integer.parseInt(rest.get(0)));
      case "create":
        return Administering.create(
            rest.get(0), subject, Integer.parseInt(rest.get(1)), settings(rest.subList(2, rest.size())));
      case "widen":
        return Administering.widen(address, subject, Integer.parseInt(rest.get(0)));
      case "alter":
        return Administering.alter(address, subject, settings(rest));
      default:
        throw new IllegalArgumentException("no such request: " + words);
    }
  }

  private static Map<String, String> settings(List<String> words) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String word : words) {
      settings.put(word.substring(0, word.indexOf('=')), word.substring(word.indexOf('=') + 1));
    }
    return settings;
  }
}
