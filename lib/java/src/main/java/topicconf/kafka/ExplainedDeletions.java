package topicconf.kafka;

import kafka.server.ControllerMutationQuota;
import kafka.server.ZkAdminManager;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResultCollection;
import org.apache.kafka.common.protocol.Errors;
import scala.Function1;
import scala.collection.Map;
import scala.collection.Set;
import scala.runtime.BoxedUnit;

/**
 * Stands in for a broker's admin manager, from Kafka 2.8. That one passes on only the code of a deletion's
 * error, although the response has room for a message; so this puts the guard's refusal there.
 */
final class ExplainedDeletions extends ZkAdminManager {
  private ZkAdminManager real;

  /** Never called: it would start threads. */
  private ExplainedDeletions() {
    super(null, null, null, null);
  }

  static Object inPlaceOf(Object real) throws ReflectiveOperationException {
    ExplainedDeletions manager = Reflection.copyAs(ExplainedDeletions.class, real);
    manager.real = (ZkAdminManager) real;
    return manager;
  }

  @Override
  public void deleteTopics(int timeout, Set<String> topics, ControllerMutationQuota quota,
      Function1<Map<String, Errors>, BoxedUnit> respond) {
    GuardedWrites.EXPLAIN.set((topic, refusal) -> {
      try {
        Reflection.holding(respond, DeletableTopicResultCollection.class)
            .find(topic)
            .setErrorMessage(refusal);
      } catch (ReflectiveOperationException | RuntimeException failure) {
        Hooks.sayFailed(failure);
      }
    });
    try {
      real.deleteTopics(timeout, topics, quota, respond);
    } finally {
      GuardedWrites.EXPLAIN.remove();
    }
  }
}
