package topicconf.kafka;

import java.util.Objects;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.RequestContext;

/** What can be found out about the request that this thread of a broker is handling. */
final class CurrentRequest {
  private CurrentRequest() {}

  /**
   * Whether the request drops the keys that it leaves out. Kafka does not tell, but its two requests
   * come through methods of different names. Where neither is found, it is taken for an increment.
   */
  static boolean replaces() {
    for (StackTraceElement caller : new Throwable().getStackTrace()) {
      if (caller.getClassName().startsWith("kafka.server.")) {
        if (caller.getMethodName().equals("incrementalAlterConfigs")) {
          return false;
        }
        if (caller.getMethodName().equals("alterConfigs")) {
          return true;
        }
      }
    }
    return false;
  }

  /** Its principal, client id and address. Nothing before Kafka 3.6, which does not note the request. */
  static byte[][] client() {
    try {
      Object handlers = Class.forName("kafka.server.KafkaRequestHandler$").getField("MODULE$").get(null);
      ThreadLocal<?> current = (ThreadLocal<?>) Reflection.call(
          handlers, "kafka$server$KafkaRequestHandler$$threadCurrentRequest");
      RequestContext context = (RequestContext) Reflection.call(current.get(), "context");
      if (context.header.apiKey() == ApiKeys.ENVELOPE) { // Its client is a broker, which forwards another's.
        return new byte[0][];
      }
      return new byte[][] {Native.bytes(context.principal),
          Native.bytes(Objects.toString(context.clientId(), "")),
          Native.bytes(context.clientAddress.getHostAddress())};
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unknown) {
      return new byte[0][];
    }
  }
}
