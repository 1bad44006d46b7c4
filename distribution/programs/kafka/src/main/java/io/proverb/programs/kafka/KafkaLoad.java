package io.proverb.programs.kafka;

import io.proverb.programs.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Times a record from producer to consumer, and measures the rates of producing and fetching. */
public final class KafkaLoad {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final byte[] SMALL = new byte[100];
  private static final byte[] LARGE = new byte[4096];
  private static final int STORED = 32_768;

  private KafkaLoad() {}

  /** Takes the brokers' addresses. */
  public static void main(String[] arguments) throws ExecutionException, InterruptedException {
    var cluster = new Cluster(arguments[0]);
    var prompt = cluster.producer(Map.of("linger.ms", 0));
    var bulk = cluster.producer(Map.of("batch.size", 256 << 10));
    var waiting = cluster.consumer(cluster.createTopic("latency", 1, Map.of()));
    var reading = cluster.consumer(cluster.createTopic("fetch", 1, Map.of()));
    cluster.createTopic(
        "produce",
        1,
        Map.of("segment.bytes", "67108864", "retention.bytes", "1", "file.delete.delay.ms", "0"));
    send(bulk, "fetch", STORED);
    Load.Drill produce = Load.rate(() -> send(bulk, "produce", STORED / 4));
    Load.Drill fetch = Load.rate(() -> readAgain(reading));
    Load.serve(
        Map.of(
            "latency",
            Load.median(
                () -> {
                  prompt.send(new ProducerRecord<>("latency", SMALL)).get();
                  return poll(waiting);
                }),
            "produce",
            endNs -> produce.run(endNs) / 1e6,
            "fetch",
            endNs -> fetch.run(endNs) / 1e6));
  }

  private static long send(KafkaProducer<byte[], byte[]> producer, String topic, int count)
      throws ExecutionException, InterruptedException {
    List<Future<?>> sent = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      sent.add(producer.send(new ProducerRecord<>(topic, LARGE)));
    }
    producer.flush();
    for (Future<?> each : sent) {
      each.get();
    }
    return (long) count * LARGE.length;
  }

  /** Stops short of the end, where the broker would hold the next fetch back. */
  private static long readAgain(KafkaConsumer<byte[], byte[]> consumer) throws TimeoutException {
    consumer.assignment().forEach(partition -> consumer.seek(partition, 0));
    long bytes = 0;
    while (bytes < (long) STORED * LARGE.length / 2) {
      bytes += poll(consumer) * LARGE.length;
    }
    return bytes;
  }

  private static long poll(KafkaConsumer<byte[], byte[]> consumer) throws TimeoutException {
    int count = consumer.poll(PATIENCE).count();
    if (count == 0) {
      throw new TimeoutException("no record came");
    }
    return count;
  }
}
