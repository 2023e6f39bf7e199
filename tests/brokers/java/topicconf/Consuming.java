package topicconf;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Kafka's own consumer, from 0.10.1 on. */
final class Consuming {
  private static final long POLL_MILLIS = 50;
  private static final long PATIENCE_SECONDS = 20;

  private Consuming() {}

  /** How many records of the first partition it gets, once it has those that are wanted or the time is up. */
  @SuppressWarnings("deprecation")
  static int count(String address, String topic, int wanted, long seconds) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", address);
    settings.put("enable.auto.commit", false);
    settings.put("auto.offset.reset", "earliest");
    TopicPartition partition = new TopicPartition(topic, 0);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    int count = 0;
    try (KafkaConsumer<byte[], byte[]> consumer =
             new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(Collections.singleton(partition));
      consumer.seek(partition, 0);
      while (count < wanted && System.nanoTime() < deadline) {
        count += consumer.poll(POLL_MILLIS).count();
      }
    }
    return count;
  }

  /** One group's offset in the first partition, once it has committed {@code offset}, unless that is null. */
  @SuppressWarnings("deprecation")
  static long committed(String address, String topic, Long offset) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", address);
    settings.put("enable.auto.commit", false);
    settings.put("group.id", "readers");
    TopicPartition partition = new TopicPartition(topic, 0);
    try (KafkaConsumer<byte[], byte[]> consumer =
             new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      if (offset != null) {
        consumer.commitSync(Collections.singletonMap(partition, new OffsetAndMetadata(offset)));
      }
      return consumer.committed(partition).offset();
    }
  }

  /**
   * All that read_committed finds in a partition: the count, the first offset, and a checksum of the offsets,
   * keys, values and timestamps.
   */
  @SuppressWarnings("deprecation")
  static String digest(String address, String topic, int number, int fetchBytes) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", address);
    settings.put("enable.auto.commit", false);
    settings.put("auto.offset.reset", "none");
    settings.put("isolation.level", "read_committed");
    settings.put("fetch.max.wait.ms", 5);
    settings.put("max.partition.fetch.bytes", fetchBytes);
    settings.put("retry.backoff.ms", 20);
    TopicPartition partition = new TopicPartition(topic, number);
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    CRC32 sum = new CRC32();
    int count = 0;
    long first = -1;
    try (KafkaConsumer<byte[], byte[]> consumer =
             new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(Collections.singleton(partition));
      consumer.seekToBeginning(Collections.singleton(partition));
      long end = consumer.endOffsets(Collections.singleton(partition)).get(partition);
      while (consumer.position(partition) < end && System.nanoTime() < deadline) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(5)) {
          first = count++ == 0 ? record.offset() : first;
          sum.update(ByteBuffer.allocate(16).putLong(record.offset()).putLong(record.timestamp()).array());
          sum.update(record.key());
          sum.update(record.value());
        }
      }
    }
    return count + " from " + first + ", sum " + sum.getValue();
  }
}
