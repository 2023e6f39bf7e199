package topicconf;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's own producers, each with a transaction that is open between two requests. */
final class Transactions {
  private final String address;
  private final Map<String, KafkaProducer<byte[], byte[]>> open = new HashMap<>();

  Transactions(String address) {
    this.address = address;
  }

  int begin(String id, String topic, int count) throws ExecutionException, InterruptedException {
    Map<String, Object> settings = new HashMap<>();
    settings.put("bootstrap.servers", address);
    settings.put("transactional.id", id);
    settings.put("transaction.timeout.ms", 900_000);
    settings.put("retry.backoff.ms", 20);
    KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    open.put(id, producer);
    producer.initTransactions();
    producer.beginTransaction();
    for (int i = 0; i < count; i++) {
      producer.send(Producing.numbered(topic, 0, i)).get();
    }
    return count;
  }

  boolean end(String id, boolean commits) {
    try (KafkaProducer<byte[], byte[]> producer = open.remove(id)) {
      if (commits) {
        producer.commitTransaction();
      } else {
        producer.abortTransaction();
      }
    }
    return commits;
  }
}
