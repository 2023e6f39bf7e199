package topicconf;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Produces one record after another, and notes the longest that one has waited. */
final class Probe {
  private final FutureTask<Long> longest;
  private volatile boolean finishing;

  Probe(String address, String topic) throws ExecutionException, InterruptedException {
    KafkaProducer<byte[], byte[]> producer = Producing.producer(address, 0);
    producer.send(new ProducerRecord<>(topic, new byte[1])).get();
    longest = new FutureTask<>(() -> {
      long nanos = 0;
      while (!finishing) {
        long began = System.nanoTime();
        producer.send(new ProducerRecord<>(topic, new byte[1])).get();
        nanos = Math.max(nanos, System.nanoTime() - began);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
      }
      producer.close();
      return nanos;
    });
    new Thread(longest).start();
  }

  /** In nanoseconds. */
  long finish() throws ExecutionException, InterruptedException {
    finishing = true;
    return longest.get();
  }
}
