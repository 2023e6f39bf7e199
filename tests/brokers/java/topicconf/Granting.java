package topicconf;

import java.util.Arrays;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** Kafka's ACLs, from 2.0 on. */
final class Granting {
  private Granting() {}

  /** Lets that user do anything to any topic, and to the cluster. */
  static boolean allow(String address, String user) throws ExecutionException, InterruptedException {
    AccessControlEntry all =
        new AccessControlEntry("User:" + user, "*", AclOperation.ALL, AclPermissionType.ALLOW);
    try (AdminClient admin = Administering.client(address)) {
      admin
          .createAcls(Arrays.asList(
              new AclBinding(new ResourcePattern(ResourceType.TOPIC, "*", PatternType.LITERAL), all),
              new AclBinding(
                  new ResourcePattern(ResourceType.CLUSTER, "kafka-cluster", PatternType.LITERAL), all)))
          .all()
          .get();
    }
    return true;
  }
}
