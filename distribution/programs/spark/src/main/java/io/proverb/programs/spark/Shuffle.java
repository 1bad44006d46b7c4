package io.proverb.programs.spark;

import io.proverb.programs.Load;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import scala.Tuple2;

/** Shuffles random records between two executors, and sums their checksums by where they arrive. */
public final class Shuffle {
  private static final int PARTITIONS = 8;
  private static final int SIZE = 4096;

  private Shuffle() {}

  /** Takes the megabytes to shuffle, and serves the drills {@code time} and {@code checksum}. */
  public static void main(String[] arguments) {
    int perPartition = (Integer.parseInt(arguments[0]) << 20) / SIZE / PARTITIONS;
    var spark =
        new JavaSparkContext(
            new SparkConf()
                .setAppName("shuffle")
                .set("spark.executor.memory", "512m")
                .set("spark.ui.enabled", "false")
                .set("spark.log.level", "WARN")
                // Executors on one host would read each other's files, and use no socket.
                .set("spark.shuffle.readHostLocalDisk", "false")
                .set("spark.shuffle.io.retryWait", "200ms")
                .set("spark.scheduler.minRegisteredResourcesRatio", "1")
                .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "4m")
                .set("spark.cores.max", "2"));
    spark
        .sc()
        .addSparkListener(
            new SparkListener() {
              @Override
              public void onTaskStart(SparkListenerTaskStart start) {
                if (start.stageId() == 1 && start.taskInfo().index() == 1) {
                  System.out.println("fetching");
                }
              }
            });
    Load.serve(
        Map.of(
            "checksum",
            _ -> run(spark, perPartition),
            "time",
            _ -> {
              long startNs = System.nanoTime();
              run(spark, perPartition);
              return (System.nanoTime() - startNs) / 1e9;
            }));
  }

  /** The sum stays below 2^53, so that a double holds it exactly. */
  private static double run(JavaSparkContext spark, int perPartition) {
    return spark
        .parallelize(IntStream.range(0, PARTITIONS).boxed().toList(), PARTITIONS)
        .flatMapToPair(
            part ->
                IntStream.range(part * perPartition, (part + 1) * perPartition)
                    .mapToObj(Shuffle::record)
                    .iterator())
        .partitionBy(new HashPartitioner(PARTITIONS))
        .map(pair -> checksum(pair._2()) * (1 + TaskContext.getPartitionId()))
        .reduce(Long::sum)
        .doubleValue();
  }

  private static Tuple2<Integer, byte[]> record(int number) {
    byte[] value = new byte[SIZE];
    new SplittableRandom(number).nextBytes(value);
    return new Tuple2<>(number, value);
  }

  private static long checksum(byte[] value) {
    var crc = new CRC32C();
    crc.update(value);
    return crc.getValue() >>> 2;
  }
}
