import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** SparkJobs JOB INPUT OUTPUT CORES prints the seconds that the job took, without Spark's start. */
public class SparkJobs {
  public static void main(String[] arguments) {
    int cores = Integer.parseInt(arguments[3]);
    SparkConf settings = new SparkConf().setAppName("bench").setMaster("local[" + cores + "]");
    settings.set("spark.ui.enabled", "false").set("spark.driver.host", "127.0.0.1");
    try (JavaSparkContext spark = new JavaSparkContext(settings)) {
      long started = System.nanoTime();
      JavaRDD<String> lines = spark.textFile(arguments[1]);
      JavaRDD<String> result = arguments[0].equals("sort_lines") ? sort(lines) : countWords(lines, cores);
      result.saveAsTextFile(arguments[2]);
      System.out.println((System.nanoTime() - started) / 1e9);
    }
  }

  static JavaRDD<String> countWords(JavaRDD<String> lines, int cores) {
    return lines
        .flatMap(line -> Arrays.asList(line.split(" ")).iterator())
        .mapToPair(word -> new Tuple2<>(word, 1L))
        .reduceByKey(Long::sum, cores)
        .map(count -> count._1() + "\t" + count._2());
  }

  static JavaRDD<String> sort(JavaRDD<String> lines) {
    return lines.keyBy(line -> line.substring(0, line.indexOf('\t'))).sortByKey().values();
  }
}
