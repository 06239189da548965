import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** HadoopJobs JOB INPUT OUTPUT CORES prints the seconds that the job took in the local runner. */
public class HadoopJobs {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new Configuration();
    settings.set("hadoop.tmp.dir", System.getProperty("java.io.tmpdir"));
    settings.set("mapreduce.jobtracker.staging.root.dir", System.getProperty("java.io.tmpdir"));
    settings.set("mapreduce.local.map.tasks.maximum", arguments[3]);
    settings.set("mapreduce.task.io.sort.mb", "512");
    settings.set("mapreduce.task.io.sort.factor", "100");
    settings.set("mapreduce.client.completion.pollinterval", "50");
    settings.setLong(FileInputFormat.SPLIT_MINSIZE, 128 << 20);
    Job job = Job.getInstance(settings);
    job.setOutputKeyClass(Text.class);
    if (arguments[0].equals("sort_lines")) {
      job.setInputFormatClass(KeyValueTextInputFormat.class);
      job.setOutputValueClass(Text.class);
    } else {
      job.setMapperClass(TokenCounterMapper.class);
      job.setCombinerClass(IntSumReducer.class);
      job.setReducerClass(IntSumReducer.class);
      job.setOutputValueClass(IntWritable.class);
    }
    FileInputFormat.addInputPath(job, new Path(arguments[1]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[2]));
    long started = System.nanoTime();
    if (!job.waitForCompletion(false)) throw new IllegalStateException("the job failed");
    System.out.println((System.nanoTime() - started) / 1e9);
  }
}
