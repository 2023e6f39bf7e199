package topicconf.kafka;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.apache.kafka.common.TopicPartition;
import scala.Tuple2;

/** The offsets of a broker's logs and of its consumer groups, as native/java_broker.cpp reads them. */
final class LiveOffsets {
  private final KafkaInternals broker;
  private final Set<String> topics;

  /** {@code names} has commas between them, and is empty for all topics. */
  LiveOffsets(KafkaInternals broker, String names) {
    this.broker = broker;
    topics = names.isEmpty() ? null : new HashSet<>(Arrays.asList(names.split(",")));
  }

  /** A line for each log: its topic, partition, start and end, and whether it leads. */
  byte[] ofLogs() throws ReflectiveOperationException {
    StringBuilder lines = new StringBuilder();
    for (Object log :
        broker.logManager() == null ? new ArrayList<>() : Reflection.items(broker.logManager().allLogs())) {
      TopicPartition name = (TopicPartition) Reflection.call(log, "topicPartition");
      if (isWanted(name) && broker.log(name) == log) {
        lines.append(name.topic() + " " + name.partition() + " " + Reflection.call(log, "logStartOffset")
            + " " + Reflection.call(log, "logEndOffset") + (broker.leads(name) ? " 1\n" : " 0\n"));
      }
    }
    return Native.bytes(lines);
  }

  /**
   * For each group and topic: the topic, whether members may read it, the time since the last commit, and
   * each partition with its offset; then a line break and the group's name. Null while some are not loaded.
   */
  byte[][] ofGroups() throws ReflectiveOperationException {
    Object manager = broker.groupManager();
    if (manager == null || (Boolean) Reflection.call(manager, "isLoading")) {
      return null;
    }
    List<byte[]> found = new ArrayList<>();
    for (Object group : Reflection.items(Reflection.call(manager, "currentGroups"))) {
      Lock lock = (Lock) Reflection.named(group, "lock");
      lock.lock();
      try {
        describe(group, found);
      } finally {
        lock.unlock();
      }
    }
    return found.toArray(new byte[0][]);
  }

  private void describe(Object group, List<byte[]> found) throws ReflectiveOperationException {
    Map<String, StringBuilder> offsets = new HashMap<>();
    Map<String, Long> lastCommits = new HashMap<>();
    for (Object entry : Reflection.items(Reflection.call(group, "allOffsets"))) {
      TopicPartition name = (TopicPartition) ((Tuple2<?, ?>) entry)._1();
      Object commit = ((Tuple2<?, ?>) entry)._2();
      long offset = (Long) Reflection.call(commit, "offset");
      if (isWanted(name) && offset >= 0) {
        offsets.computeIfAbsent(name.topic(), first -> new StringBuilder())
            .append(" " + name.partition() + " " + offset);
        lastCommits.merge(name.topic(), (Long) Reflection.call(commit, "commitTimestamp"), Math::max);
      }
    }
    for (Map.Entry<String, StringBuilder> topic : offsets.entrySet()) {
      long idle = System.currentTimeMillis() - lastCommits.get(topic.getKey());
      found.add(Native.bytes(topic.getKey() + (mayRead(group, topic.getKey()) ? " 1 " : " 0 ") + idle
          + topic.getValue() + "\n" + Reflection.call(group, "groupId")));
    }
  }

  /** A broker knows the members' topics from Kafka 2.4. */
  private static boolean mayRead(Object group, String topic) throws ReflectiveOperationException {
    return !Reflection.items(Reflection.call(group, "allMemberMetadata")).isEmpty()
        && (!Reflection.has(group, "subscribedTopics")
            || (Boolean) group.getClass()
                .getMethod("isSubscribedToTopic", String.class)
                .invoke(group, topic));
  }

  private boolean isWanted(TopicPartition name) {
    return topics == null || topics.contains(name.topic());
  }
}
