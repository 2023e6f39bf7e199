package topicconf.kafka;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** What both policy classes do. It names nothing that Kafka 0.10.2 lacks. */
final class PolicyChecks {
  private final AtomicReference<SharedAgent> shared = new AtomicReference<>();
  private volatile Map<String, ?> properties = Collections.emptyMap();
  private volatile KafkaInternals broker;

  void open(Class<?> plugin, Map<String, ?> given) {
    try {
      hold(SharedAgent.forPolicy(given));
      properties = given;
    } catch (TopicconfException failure) {
      throw new ConfigException(plugin.getName() + ": " + failure.getMessage());
    }
  }

  void close() {
    hold(null);
  }

  void create(CreateTopicPolicy.RequestMetadata request) {
    int partitions =
        request.numPartitions() != null ? request.numPartitions() : request.replicasAssignments().size();
    int replicas = request.replicationFactor() != null
        ? request.replicationFactor()
        : request.replicasAssignments().values().stream().mapToInt(List::size).min().orElse(0);
    check(agent
        -> Native.checkCreate(agent, Agent.name(request.topic()), partitions, replicas,
            Native.pairs(request.configs()), defaults()));
  }

  void alter(String topic, Map<String, String> configs) {
    check(agent
        -> Native.checkAlter(
            agent, Agent.name(topic), Native.pairs(configs), CurrentRequest.replaces(), defaults()));
  }

  /** The name is empty for the whole cluster's. */
  void alterDefaults(String broker, Map<String, String> configs) {
    check(agent
        -> Native.checkDefaults(
            agent, Native.bytes(broker), Native.pairs(configs), CurrentRequest.replaces()));
  }

  /** Those that the broker runs now. None if it is older than 1.1, which has no defaults in ZooKeeper. */
  private byte[][] defaults() {
    try {
      if (broker == null) {
        broker = KafkaInternals.find();
      }
      boolean ours = SharedAgent.brokerOf(broker.properties()).equals(SharedAgent.brokerOf(properties));
      return ours ? Native.pairs(Configs.asText(broker.defaults().values())) : new byte[0][];
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unexpected) {
      return new byte[0][];
    }
  }

  private void hold(SharedAgent next) {
    SharedAgent previous = shared.getAndSet(next);
    if (previous != null) {
      previous.release();
    }
  }

  /** Kafka passes the message of a PolicyViolationException on to its client, and hides those of others. */
  private void check(LongConsumer call) {
    SharedAgent current = shared.get();
    if (current == null) {
      throw new PolicyViolationException("the topicconf plug-in is not running; try another broker");
    }
    try {
      current.agent().pointer().run(call);
    } catch (TopicconfException | IllegalStateException refusal) {
      throw new PolicyViolationException(refusal.getMessage());
    }
  }
}
