package topicconf;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Properties;
import java.util.Scanner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import kafka.server.ConfigHandler;
import kafka.server.ZkConfigManager;
import kafka.zk.KafkaZkClient;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.cache.CuratorCacheListener;
import org.apache.curator.retry.RetryOneTime;
import org.apache.kafka.common.utils.Time;
import org.apache.zookeeper.client.ZKClientConfig;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Kafka's own listener, or Curator's cache, in the benchmark. It speaks as tests/bench/contenders/witness.h
 * says. Usage: Contender kafka|curator HOST:PORT
 */
public final class Contender {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final StringBuilder seen = new StringBuilder();
  private long highest;
  private volatile boolean loaded;

  private Contender() {}

  public static void main(String[] arguments) throws InterruptedException {
    Contender contender = new Contender();
    if (arguments[0].equals("kafka")) {
      contender.startKafka(arguments[1]);
    } else {
      contender.startCurator(arguments[1]);
    }
    contender.loaded = true;
    System.out.println("ready " + System.nanoTime());
    for (Scanner input = new Scanner(System.in, StandardCharsets.UTF_8); input.hasNextLong();
        input.nextLong()) {
      System.out.println("seen" + contender.awaitValue(input.nextLong()));
    }
    Runtime.getRuntime().halt(0);
  }

  private void startKafka(String address) {
    KafkaZkClient client = KafkaZkClient.apply(address, false, 18_000, 18_000, 10, Time.SYSTEM, "bench",
        new ZKClientConfig(), "bench", "bench", false, false);
    Map<String, Properties> configs = new ConcurrentHashMap<>();
    ConfigHandler handler = (topic, config) -> {
      configs.put(topic, config);
      saw(Long.parseLong(config.getProperty("retention.ms")));
    };
    new ZkConfigManager(client, CollectionConverters.asScala(Map.of("topics", handler))).startup();
  }

  private void startCurator(String address) throws InterruptedException {
    CuratorFramework client = CuratorFrameworkFactory.newClient(address, new RetryOneTime(100));
    client.start();
    CountDownLatch initialised = new CountDownLatch(1);
    CuratorCache cache = CuratorCache.build(client, "/config/topics");
    cache.listenable().addListener(CuratorCacheListener.builder()
            .forChanges((before, after) -> saw(retention(after)))
            .forInitialized(initialised::countDown)
            .build());
    cache.start();
    initialised.await();
  }

  private static long retention(ChildData znode) {
    try {
      return JSON.readTree(znode.getData()).path("config").path("retention.ms").asLong();
    } catch (IOException broken) {
      throw new UncheckedIOException(broken);
    }
  }

  private synchronized void saw(long value) {
    long time = System.nanoTime();
    if (loaded) {
      seen.append(' ').append(value).append(' ').append(time);
      highest = Math.max(highest, value);
      notifyAll();
    }
  }

  private synchronized String awaitValue(long last) throws InterruptedException {
    while (highest < last) {
      wait();
    }
    String answer = seen.toString();
    seen.setLength(0);
    return answer;
  }
}
