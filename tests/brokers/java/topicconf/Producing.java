package topicconf;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's own producer. */
final class Producing {
  private static final int RETRIES = 1000;

  private Producing() {}

  /** They are dated two hours back, so that a retention of one hour deletes them at once. */
  static int oldRecords(String address, String topic, int partition, int count)
      throws ExecutionException, InterruptedException {
    long date = System.currentTimeMillis() - TimeUnit.HOURS.toMillis(2);
    try (KafkaProducer<byte[], byte[]> producer = producer(address, RETRIES)) {
      List<Future<?>> sent = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        sent.add(producer.send(dated(topic, partition, date)));
      }
      for (Future<?> record : sent) {
        record.get();
      }
    }
    return count;
  }

  /**
   * Records of 1,000 bytes, whose ages run evenly from the first to the last. A negative age is in the
   * future.
   */
  static int spread(String address, String topic, int partition, int count, long firstAge, long lastAge)
      throws ExecutionException, InterruptedException {
    long now = System.currentTimeMillis();
    try (KafkaProducer<byte[], byte[]> producer = producer(address, RETRIES)) {
      for (int i = 0; i < count; i++) {
        long age = firstAge + (lastAge - firstAge) * i / Math.max(count - 1, 1);
        Future<?> sent =
            producer.send(new ProducerRecord<>(topic, partition, now - age, new byte[1], new byte[1000]));
        if (i % 3 == 0 || i == count - 1) { // So that batches are small, and some hold several.
          sent.get();
        }
      }
    }
    return count;
  }

  /** That many records of that age into each partition. */
  static int scatter(String address, String topic, int partitions, int count, long age) {
    try (KafkaProducer<byte[], byte[]> producer = producer(address, RETRIES)) {
      for (int i = 0; i < count * partitions; i++) {
        producer.send(dated(topic, i % partitions, System.currentTimeMillis() - age));
      }
    }
    return count;
  }

  /** Two hours old, with ten keys and values that all differ. */
  static int numbered(String address, String topic, int partition, int count, int batch)
      throws ExecutionException, InterruptedException {
    try (KafkaProducer<byte[], byte[]> producer = producer(address, RETRIES)) {
      for (int i = 0; i < count; i++) {
        Future<?> sent = producer.send(numbered(topic, partition, i));
        if ((i + 1) % batch == 0 || i == count - 1) {
          sent.get();
        }
      }
    }
    return count;
  }

  static ProducerRecord<byte[], byte[]> numbered(String topic, int partition, int number) {
    return new ProducerRecord<>(topic, partition, System.currentTimeMillis() - TimeUnit.HOURS.toMillis(2),
        new byte[] {(byte) (number % 10)}, ByteBuffer.allocate(100).putLong(System.nanoTime()).array());
  }

  /**
   * Sends records of 100 bytes as fast as they are taken. Gives the nanoseconds until the last was
   * acknowledged.
   */
  static long flood(String address, String topic, int count) {
    AtomicInteger stored = new AtomicInteger();
    try (KafkaProducer<byte[], byte[]> producer = producer(address, RETRIES)) {
      producer.partitionsFor(topic);
      byte[] value = new byte[100];
      long began = System.nanoTime();
      for (int i = 0; i < count; i++) {
        producer.send(new ProducerRecord<>(topic, 0, null, value),
            (record, failure) -> stored.addAndGet(failure == null ? 1 : 0));
      }
      producer.flush();
      if (stored.get() != count) {
        throw new IllegalStateException("only " + stored + " records were stored");
      }
      return System.nanoTime() - began;
    }
  }

  /** One record with acks=all, and no second try. */
  static long once(String address, String topic) throws ExecutionException, InterruptedException {
    try (KafkaProducer<byte[], byte[]> producer = producer(address, 0)) {
      return producer.send(new ProducerRecord<>(topic, new byte[1])).get().offset();
    }
  }

  /** One record, from a producer that gets an id of its own. */
  static long idempotently(String address, String topic) throws ExecutionException, InterruptedException {
    try (KafkaProducer<byte[], byte[]> producer = producer(address, RETRIES, true)) {
      return producer.send(new ProducerRecord<>(topic, new byte[1])).get().offset();
    }
  }

  private static ProducerRecord<byte[], byte[]> dated(String topic, int partition, long date) {
    try {
      return new ProducerRecord<>(topic, partition, date, new byte[1], new byte[100]);
    } catch (NoSuchMethodError before010) {
      return new ProducerRecord<>(topic, partition, new byte[1], new byte[100]);
    }
  }

  static KafkaProducer<byte[], byte[]> producer(String address, int retries) {
    return producer(address, retries, false);
  }

  private static KafkaProducer<byte[], byte[]> producer(String address, int retries, boolean idempotent) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", address);
    settings.put("acks", "all");
    settings.put("retries", retries);
    settings.put("retry.backoff.ms", 20);
    settings.put("enable.idempotence", idempotent);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }
}
