package topicconf.kafka;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.config.AbstractConfig;

/** Asks this broker's own LogConfig whether a topic's overrides would stop its start. */
final class BrokerJudge {
  private static final int MOST_REMEMBERED = 256;

  private final Method fromProps;
  /** The topic handler adds these, in the releases that have them. */
  private final List<Method> moreChecks = new ArrayList<>();
  private final boolean tiered;
  /** Most topics share their overrides with others. */
  private final Map<Properties, String> verdicts = new ConcurrentHashMap<>();

  BrokerJudge(Map<String, ?> properties) {
    tiered = Boolean.parseBoolean(String.valueOf(properties.get("remote.log.storage.system.enable")).trim());
    try {
      Class.forName("kafka.zk.KafkaZkClient"); // Kafka has it from 1.1 to 3.9.
      fromProps = logConfig().getMethod("fromProps", Map.class, Properties.class);
    } catch (ReflectiveOperationException missing) {
      throw new IllegalStateException("this is no broker of Kafka 1.1 to 3.9: " + missing, missing);
    }
    for (Method check : fromProps.getDeclaringClass().getMethods()) {
      if (check.getName().equals("validateRemoteStorageOnlyIfSystemEnabled") && check.getParameterCount() == 3
          || check.getName().equals("validateNoInvalidRemoteStorageConfigsInZK")) {
        moreChecks.add(check);
      }
    }
  }

  private static Class<?> logConfig() throws ClassNotFoundException {
    try {
      return Class.forName("org.apache.kafka.storage.internals.log.LogConfig");
    } catch (ClassNotFoundException older) {
      return Class.forName("kafka.log.LogConfig");
    }
  }

  /** Called from native/java_broker.cpp. Empty if the broker accepts them. */
  private byte[] refusal(byte[][] overrides) {
    if (verdicts.size() > MOST_REMEMBERED) {
      verdicts.clear();
    }
    return Native.bytes(verdicts.computeIfAbsent(Native.properties(overrides), this::judge));
  }

  private String judge(Properties overrides) {
    try {
      Map<String, ?> values =
          ((AbstractConfig) fromProps.invoke(null, Collections.emptyMap(), overrides)).values();
      for (Method check : moreChecks) {
        check.invoke(null, Arrays.copyOf(new Object[] {values, tiered, true}, check.getParameterCount()));
      }
      return "";
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof Error) { // It says nothing about the config.
        throw new IllegalStateException(thrown.getCause());
      }
      return String.valueOf(thrown.getCause().getMessage());
    } catch (IllegalAccessException unexpected) {
      throw new IllegalStateException(unexpected);
    }
  }
}
