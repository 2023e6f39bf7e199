package topicconf;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Consumer groups. */
final class Grouping {
  private static final short OFFSET_COMMIT = 8;

  private Grouping() {}

  /** In the first partition. With {@code joins}, a member stays in the group, and reads nothing. */
  @SuppressWarnings("deprecation")
  static boolean commit(String address, String topic, String group, long offset, boolean joins) {
    KafkaConsumer<byte[], byte[]> consumer = consumer(address, group);
    if (joins) {
      consumer.subscribe(Collections.singleton(topic));
    }
    while (joins && consumer.assignment().isEmpty()) {
      consumer.poll(10);
    }
    consumer.commitSync(
        Collections.singletonMap(new TopicPartition(topic, 0), new OffsetAndMetadata(offset)));
    if (!joins) {
      consumer.close();
    }
    return true;
  }

  /** The offset of the first record that the group gets when it goes on. */
  @SuppressWarnings("deprecation")
  static long resume(String address, String topic, String group) {
    try (KafkaConsumer<byte[], byte[]> consumer = consumer(address, group)) {
      consumer.assign(Collections.singleton(new TopicPartition(topic, 0)));
      for (int i = 0; i < 400; i++) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(50);
        if (!records.isEmpty()) {
          return records.iterator().next().offset();
        }
      }
    }
    return -1;
  }

  /**
   * Commits one offset in that many partitions, dated {@code age} back, which only version 1 of the request
   * can. This broker must be the group's coordinator, and have loaded it.
   */
  static short commitLongAgo(
      String address, String topic, String group, int partitions, long offset, long age) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream request = new DataOutputStream(bytes);
    request.writeShort(OFFSET_COMMIT);
    request.writeShort(1);
    request.writeInt(0);
    request.writeUTF("peer");
    request.writeUTF(group);
    request.writeInt(-1); // No generation, and no member.
    request.writeUTF("");
    request.writeInt(1);
    request.writeUTF(topic);
    request.writeInt(partitions);
    for (int partition = 0; partition < partitions; partition++) {
      request.writeInt(partition);
      request.writeLong(offset);
      request.writeLong(System.currentTimeMillis() - age);
      request.writeUTF("");
    }
    try (Socket socket = new Socket(address.split(":")[0], Integer.parseInt(address.split(":")[1]))) {
      socket.setTcpNoDelay(true);
      DataOutputStream out = new DataOutputStream(socket.getOutputStream());
      out.writeInt(bytes.size());
      bytes.writeTo(out);
      DataInputStream in = new DataInputStream(socket.getInputStream());
      byte[] reply = new byte[in.readInt()];
      in.readFully(reply);
      return reply[reply.length - 1]; // The last partition's error.
    }
  }

  private static KafkaConsumer<byte[], byte[]> consumer(String address, String group) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", address);
    settings.put("enable.auto.commit", false);
    settings.put("auto.offset.reset", "earliest");
    settings.put("group.id", group);
    settings.put("retry.backoff.ms", 20);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }
}
