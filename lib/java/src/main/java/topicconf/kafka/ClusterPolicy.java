package topicconf.kafka;

import java.util.Map;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/**
 * Holds requests to Kafka's Admin API to the policy in /topicconf/policy. docs/policy.md gives its limits.
 *
 * <pre>
 * create.topic.policy.class.name=topicconf.kafka.ClusterPolicy
 * alter.config.policy.class.name=topicconf.kafka.ClusterPolicy
 * </pre>
 */
public final class ClusterPolicy implements CreateTopicPolicy, AlterConfigPolicy {
  private final PolicyChecks checks = new PolicyChecks();

  @Override
  public void configure(Map<String, ?> properties) {
    checks.open(getClass(), properties);
  }

  @Override
  public void validate(CreateTopicPolicy.RequestMetadata request) {
    checks.create(request);
  }

  @Override
  public void validate(AlterConfigPolicy.RequestMetadata request) {
    if (request.resource().type() == ConfigResource.Type.TOPIC) {
      checks.alter(request.resource().name(), request.configs());
    } else if (request.resource().type() == ConfigResource.Type.BROKER) {
      checks.alterDefaults(request.resource().name(), request.configs());
    }
  }

  @Override
  public void close() {
    checks.close();
  }
}
