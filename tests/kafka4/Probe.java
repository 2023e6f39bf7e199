import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.metadata.KafkaConfigSchema;
import org.apache.kafka.storage.internals.log.LogConfig;

/** Prints a line for each KEY=VALUE: what the Kafka 4 on the class path makes of it as a topic's config. */
public final class Probe {
  private Probe() {}

  public static void main(String[] settings) throws IllegalAccessException {
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      Properties config = new Properties();
      config.put(parts[0], parts[1]);
      ConfigDef.ConfigKey key = LogConfig.configKeys().get(parts[0]);
      System.out.println((validates(config) ? "ok" : "invalid") + (loads(config) ? "" : " unloadable")
          + (key != null && forbids(key, parts[1]) ? " forbidden" : "")
          + (key != null && reachesControllerPadded(key, parts[1]) ? " untrimmed" : ""));
    }
  }

  /** The type of its one parameter changed within 4.x. */
  private static boolean validates(Properties config) throws IllegalAccessException {
    Method validate =
        Arrays.stream(LogConfig.class.getMethods())
            .filter(method -> method.getName().equals("validate") && method.getParameterCount() == 1)
            .findFirst()
            .orElseThrow();
    try {
      validate.invoke(null, config);
      return true;
    } catch (InvocationTargetException refusal) {
      return false;
    }
  }

  private static boolean loads(Properties config) {
    try {
      return new LogConfig(config).originals() != null;
    } catch (ConfigException refusal) {
      return false;
    }
  }

  /** The key's own rule, without the steps that tidy a value first. */
  private static boolean forbids(ConfigDef.ConfigKey key, String value) {
    try {
      if (key.validator != null) {
        key.validator.ensureValid(key.name, ConfigDef.parseType(key.name, value, key.type));
      }
      return false;
    } catch (ConfigException refusal) {
      return true;
    }
  }

  /** The controller hands this text straight to Integer.parseInt and Boolean.parseBoolean. */
  private static boolean reachesControllerPadded(ConfigDef.ConfigKey key, String value) {
    ConfigDef definition = new ConfigDef().define(key);
    String seen = new KafkaConfigSchema(Map.of(ConfigResource.Type.TOPIC, definition), Map.of())
                      .resolveEffectiveTopicConfig(key, Map.of(), Map.of(), Map.of(), Map.of(key.name, value))
                      .value();
    return !seen.equals(seen.trim());
  }
}
