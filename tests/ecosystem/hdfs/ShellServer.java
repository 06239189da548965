import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.security.PrivilegedExceptionAction;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ToolRunner;

/** Runs `hadoop fs` commands for fs.sh, one at a time, so that hundreds of them share one JVM. */
public class ShellServer {
  static String word(RandomAccessFile requests) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int b; (b = requests.read()) > 0; ) bytes.write(b);
    return bytes.toString(StandardCharsets.UTF_8);
  }

  static int run(String user, String[] words) throws Exception {
    UserGroupInformation caller =
        user.isEmpty() ? UserGroupInformation.getLoginUser() : UserGroupInformation.createRemoteUser(user);
    PrivilegedExceptionAction<Integer> command = () -> ToolRunner.run(new Configuration(), new FsShell(), words);
    try {
      return caller.doAs(command);
    } finally {
      FileSystem.closeAll();
    }
  }

  public static void main(String[] fifos) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    // Opened for writing too, so that neither ends between two commands.
    RandomAccessFile requests = new RandomAccessFile(fifos[0], "rw");
    RandomAccessFile statuses = new RandomAccessFile(fifos[1], "rw");
    while (true) {
      String descriptors = "/proc/" + word(requests) + "/fd/";
      System.setProperty("user.dir", word(requests));
      String user = word(requests);
      String[] words = new String[Integer.parseInt(word(requests))];
      for (int i = 0; i < words.length; i++) words[i] = word(requests);
      int status;
      try (InputStream in = new FileInputStream(descriptors + 0);
          PrintStream out = new PrintStream(new FileOutputStream(descriptors + 1, true), true, "UTF-8");
          PrintStream err = new PrintStream(new FileOutputStream(descriptors + 2, true), true, "UTF-8")) {
        System.setIn(in);
        System.setOut(out);
        System.setErr(err);
        status = run(user, words);
      }
      statuses.writeBytes((status & 255) + "\n");
    }
  }
}
