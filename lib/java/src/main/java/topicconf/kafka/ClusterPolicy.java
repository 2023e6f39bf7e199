package topicconf.kafka;

import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/**
 * Holds requests to Kafka's Admin API to the policy in /topicconf/policy. docs/jvm.md gives its limits.
 *
 * <pre>
 * create.topic.policy.class.name=topicconf.kafka.ClusterPolicy
 * alter.config.policy.class.name=topicconf.kafka.ClusterPolicy
 * </pre>
 */
public final class ClusterPolicy implements CreateTopicPolicy, AlterConfigPolicy {
  private final AtomicReference<SharedAgent> shared = new AtomicReference<>();

  @Override
  public void configure(Map<String, ?> properties) {
    try {
      hold(SharedAgent.acquire(properties));
    } catch (TopicconfException failure) {
      throw new ConfigException(getClass().getName() + ": " + failure.getMessage());
    }
  }

  @Override
  public void validate(CreateTopicPolicy.RequestMetadata request) {
    int partitions =
        request.numPartitions() != null ? request.numPartitions() : request.replicasAssignments().size();
    check(agent -> agent.checkCreate(request.topic(), partitions, request.configs()));
  }

  @Override
  public void validate(AlterConfigPolicy.RequestMetadata request) {
    check(agent
        -> agent.checkAlter(request.resource().type().id(), request.resource().name(), request.configs()));
  }

  @Override
  public void close() {
    hold(null);
  }

  private void hold(SharedAgent next) {
    SharedAgent previous = shared.getAndSet(next);
    if (previous != null) {
      previous.release();
    }
  }

  /** Kafka passes the message of a PolicyViolationException on to its client, and hides those of others. */
  private void check(Consumer<Agent> call) {
    SharedAgent current = shared.get();
    if (current == null) {
      throw new PolicyViolationException("the topicconf plug-in is not running; try another broker");
    }
    try {
      call.accept(current.agent());
    } catch (TopicconfException | IllegalStateException refusal) {
      throw new PolicyViolationException(refusal.getMessage());
    }
  }
}
