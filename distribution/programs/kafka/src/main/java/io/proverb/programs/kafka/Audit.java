package io.proverb.programs.kafka;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Produces numbered records to all brokers, and then reads them back. After COUNT records it prints
 * {@code under way}, goes on until it gets a line, and sends COUNT more. So a broker can be killed
 * with records in flight.
 */
public final class Audit {
  private static final int PARTITIONS = 6;
  private static final int SIZE = 1024;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final BitSet acknowledged = new BitSet();

  private Audit() {}

  /** Takes the brokers' addresses and COUNT. */
  public static void main(String[] arguments) throws Exception {
    var cluster = new Cluster(arguments[0]);
    var audit = new Audit();
    List<TopicPartition> partitions = cluster.createTopic("audit", PARTITIONS, Map.of());
    int sent = audit.produce(cluster, Integer.parseInt(arguments[1]));
    System.out.println(
        "sent "
            + sent
            + ", refused "
            + (sent - audit.acknowledged.cardinality())
            + ", "
            + audit.consume(cluster, partitions)
            + ";");
  }

  private static byte[] value(int number) {
    byte[] bytes = new byte[SIZE];
    new SplittableRandom(number).nextBytes(bytes);
    return ByteBuffer.wrap(bytes).putInt(number).array();
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private int produce(Cluster cluster, int count) throws IOException {
    int number = 0;
    try (var producer = cluster.producer(Map.of("acks", "all", "buffer.memory", 1 << 20))) {
      for (int after = 0; after < count; number++) {
        int sent = number;
        producer.send(
            new ProducerRecord<>("audit", number % PARTITIONS, null, value(number)),
            (_, failure) -> acknowledged.set(sent, failure == null));
        if (number == count) {
          System.out.println("under way");
        }
        after += number > count && System.in.available() > 0 ? 1 : 0;
      }
    }
    return number;
  }

  private String consume(Cluster cluster, List<TopicPartition> partitions) {
    var missing = (BitSet) acknowledged.clone();
    int[] last = new int[PARTITIONS];
    Arrays.fill(last, -1);
    int wrong = 0;
    try (var consumer = cluster.consumer(partitions)) {
      for (boolean more = true; more && !missing.isEmpty(); ) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(PATIENCE);
        more = !records.isEmpty();
        for (ConsumerRecord<byte[], byte[]> each : records) {
          int number = ByteBuffer.wrap(each.value()).getInt();
          wrong +=
              number > last[each.partition()] && Arrays.equals(value(number), each.value()) ? 0 : 1;
          last[each.partition()] = number;
          missing.clear(number);
        }
      }
    }
    return "lost " + missing.cardinality() + ", changed or out of order " + wrong;
  }
}
