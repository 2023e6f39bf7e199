package topicconf.kafka;

import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import kafka.zk.AdminZkClient;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * Stands in for the client through which a broker carries out requests of the Admin API, so that the guard
 * can refuse an alter or a deletion, and name whoever made one. Kafka calls it after it has authorised the
 * request, and with the whole config that would result.
 */
final class GuardedWrites extends AdminZkClient {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

  /** Takes a topic and why it is not deleted, if this thread's response has room for that. */
  static final ThreadLocal<BiConsumer<String, String>> EXPLAIN = new ThreadLocal<>();

  private AdminZkClient real;
  private KafkaInternals broker;
  private Pointer agent;
  private Signer signer;

  /** Never called: the arguments differ between releases. */
  private GuardedWrites() {
    super(null, null);
  }

  static GuardedWrites inPlaceOf(AdminZkClient real, KafkaInternals broker, Pointer agent, Signer signer)
      throws ReflectiveOperationException {
    GuardedWrites writes = Reflection.copyAs(GuardedWrites.class, real);
    writes.real = real;
    writes.broker = broker;
    writes.agent = agent;
    writes.signer = signer;
    return writes;
  }

  /** Kafka calls it before each alter of a topic, also one that is only to be validated. */
  @Override
  public void validateTopicConfig(String topic, Properties after) {
    real.validateTopicConfig(topic, after);
    refuseFor(topic, () -> {
      byte[][] before = Native.pairs(real.fetchEntityConfig("topics", topic));
      byte[][] defaults = Native.pairs(Configs.asText(broker.defaults().values()));
      return Hooks.ask(agent,
          address
          -> Native.refuseAlter(address, Native.bytes(topic), before, Native.pairs(after),
              CurrentRequest.replaces(), defaults));
    });
  }

  @Override
  public void changeTopicConfig(String topic, Properties after) {
    signer.alter("/config/topics/" + topic, true, () -> real.changeTopicConfig(topic, after));
  }

  @Override
  public void changeBrokerConfig(Option<Object> id, Properties after) {
    String entity = id.isDefined() ? id.get().toString() : "<default>";
    refuseFor(entity, () -> {
      byte[][] before = Native.pairs(real.fetchEntityConfig("brokers", entity));
      byte[] name = Native.bytes(id.isDefined() ? entity : "");
      return Hooks.ask(agent,
          address
          -> Native.refuseDefaults(address, name, before, Native.pairs(after), CurrentRequest.replaces()));
    });
    signer.alter("/config/brokers/" + entity, false, () -> real.changeBrokerConfig(id, after));
  }

  @Override
  public void deleteTopic(String topic) {
    refuseFor(topic, () -> Hooks.ask(agent, address -> Native.refuseDeletion(address, Native.bytes(topic))));
    if (!signer.markForDeletion(topic)) {
      real.deleteTopic(topic);
    }
  }

  /** Throws if {@code judge} gives a refusal. One that fails refuses nothing. */
  private static void refuseFor(String subject, Callable<byte[]> judge) {
    byte[] refusal = null;
    try {
      refusal = judge.call();
    } catch (Exception | LinkageError failure) {
      Hooks.sayFailed(failure);
    }
    if (refusal == null) {
      return;
    }
    String message = Native.text(refusal);
    LOG.warn("{}", message);
    if (EXPLAIN.get() != null) {
      EXPLAIN.get().accept(subject, message);
    }
    throw new PolicyViolationException(message);
  }
}
