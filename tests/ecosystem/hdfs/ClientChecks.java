import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.*;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsDataOutputStream;
import org.apache.hadoop.hdfs.protocol.*;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.UserGroupInformation;

/** Runs the checks that are named, on a cluster of four datanodes, and prints "NAME ok" or why not for each. */
public class ClientChecks {
  static final int BLOCK = 1 << 20;
  static final byte[] DATA = new byte[3 * BLOCK + 12345];
  static DistributedFileSystem fs;
  static Path dir;

  interface Action { void run() throws Exception; }

  static void same(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) throw new AssertionError("expected " + expected + ", got " + actual);
  }

  static void fails(String javaClass, Action action) {
    try {
      action.run();
    } catch (Exception e) {
      String name = e instanceof RemoteException remote ? remote.getClassName() : e.getClass().getName();
      if (!name.endsWith("." + javaClass)) throw new AssertionError("expected " + javaClass, e);
      return;
    }
    throw new AssertionError("expected " + javaClass);
  }

  static void eventually(Callable<Boolean> condition) throws Exception {
    for (int tries = 0; !condition.call(); tries++) {
      if (tries == 2000) throw new AssertionError("waited in vain");
      Thread.sleep(50);
    }
  }

  static String run(String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes());
    if (process.waitFor() != 0) throw new AssertionError(output);
    return output;
  }

  static DistributedFileSystem connect(String... settings) throws IOException {
    Configuration conf = new Configuration();
    conf.setInt("dfs.blocksize", BLOCK);
    for (int i = 0; i < settings.length; i += 2) conf.set(settings[i], settings[i + 1]);
    return (DistributedFileSystem) FileSystem.newInstance(conf);
  }

  static Path at(String name) { return new Path(dir, name); }

  static Path put(String name, int length) throws IOException {
    try (FSDataOutputStream out = fs.create(at(name))) { out.write(DATA, 0, length); }
    return at(name);
  }

  static void holds(Path file, int length) throws IOException {
    try (FSDataInputStream in = fs.open(file)) { same(Arrays.copyOf(DATA, length), in.readAllBytes()); }
  }

  static void kill(String address) throws Exception { run("bash", "-c", "kill -9 $(cat pids/" + address + ")"); }

  static void restart() throws Exception { run("bash", "restart.sh"); }

  static List<DatanodeInfo> pipeline(FSDataOutputStream out) {
    return List.of(((org.apache.hadoop.hdfs.DFSOutputStream) out.getWrappedStream()).getPipeline());
  }

  static void readsAndWritesEverySize() throws Exception {
    for (int length : new int[] {0, 1, 511, 512, 513, 65536, 300_000, BLOCK, BLOCK + 1, DATA.length}) {
      holds(put("f", length), length);
      same(true, fs.isFileClosed(at("f")));
    }
    Files.write(java.nio.file.Path.of("data"), DATA);
    run("skep", "fs", "-D", "dfs.blocksize=1m", "-put", "data", at("native").toString());
    same("", run("bash", "-c", "skep fs -cat " + at("f") + " | cmp - data"));
    Random random = new Random(2);
    for (boolean verify : new boolean[] {false, true}) {
      fs.setVerifyChecksum(verify);
      for (String name : List.of("f", "native")) {
        try (FSDataInputStream in = fs.open(at(name))) {
          for (int i = 0; i < 40; i++) {
            int from = random.nextInt(DATA.length);
            byte[] got = new byte[random.nextInt(Math.min(200_000, DATA.length - from))];
            if (i % 2 == 0) {
              in.readFully(from, got);
            } else {
              in.seek(from);
              in.readFully(got);
            }
            same(Arrays.copyOfRange(DATA, from, from + got.length), got);
          }
        }
      }
    }
  }

  static void appendsTruncatesAndConcatenates() throws Exception {
    Path file = put("f", 700);
    int length = 700;
    for (int more : new int[] {0, 1, BLOCK + 5, 4000}) {
      try (FSDataOutputStream out = fs.append(file)) {
        out.hflush();
        same((long) length, out.getPos());
        out.write(DATA, length, more);
      }
      holds(file, length += more);
    }
    fs.truncate(file, 5000);
    try (FSDataOutputStream out = fs.create(at("rest"))) { out.write(DATA, 5000, 900); }
    fs.concat(file, new Path[] {at("rest")});
    holds(file, 5900);
    same(false, fs.exists(at("rest")));
  }

  static void readersSeeWhatWasFlushed() throws Exception {
    try (HdfsDataOutputStream out = (HdfsDataOutputStream) fs.create(at("log"))) {
      int length = 0;
      for (int more : new int[] {0, 10, 10, 600, BLOCK - 620, 0, 7, BLOCK}) {
        out.write(DATA, length, more);
        if (more % 3 == 0) out.hsync(); else out.hflush();
        holds(at("log"), length += more);
      }
      out.write(DATA, length, 9);
      out.hsync(EnumSet.of(HdfsDataOutputStream.SyncFlag.UPDATE_LENGTH));
      same(length + 9L, fs.getFileStatus(at("log")).getLen());
      same(3, fs.listFiles(dir, false).next().getBlockLocations().length);
      same(false, fs.isFileClosed(at("log")));
    }
  }

  static void aLeaseIsKeptAndCanBeTakenAway() throws Exception {
    FSDataOutputStream out = connect().create(at("log"));
    out.write(DATA, 0, 1000);
    out.hflush();
    // A file whose writer has died shows that a whole lease has gone by.
    Process writer = new ProcessBuilder("skep", "fs", "-put", "-d", "-", at("orphan").toString()).start();
    eventually(() -> fs.exists(at("orphan")));
    writer.destroyForcibly();
    eventually(() -> fs.isFileClosed(at("orphan")));
    fails("AlreadyBeingCreatedException", () -> fs.append(at("log")));
    fs.rename(at("log"), at("moved"));
    out.write(DATA, 1000, 1000);
    out.hflush();
    eventually(() -> fs.recoverLease(at("moved")));
    holds(at("moved"), 2000);
    try {
      out.close();
      throw new AssertionError("a writer closed the file that was taken from it");
    } catch (IOException expected) {
      holds(at("moved"), 2000);
    }
  }

  static void aSpareTakesADeadDatanodesPlace() throws Exception {
    for (int place = 0; place < 3; place++) {
      FileSystem strict = connect("dfs.client.block.write.replace-datanode-on-failure.best-effort", "false");
      FSDataOutputStream out = strict.create(at("f"));
      out.write(DATA, 0, 600_001);
      out.hflush();
      List<DatanodeInfo> before = pipeline(out);
      kill(before.get(place).getXferAddr());
      out.write(DATA, 600_001, 1000);
      out.hflush();
      List<DatanodeInfo> after = pipeline(out);
      same(3, after.size());
      same(false, after.contains(before.get(place)));
      out.close();
      // Only the spare is left to read from.
      for (DatanodeInfo datanode : after) if (before.contains(datanode)) kill(datanode.getXferAddr());
      holds(at("f"), 601_001);
      restart();
    }
  }

  static void aWriterGoesOnWithTheDatanodesThatAreLeft() throws Exception {
    FSDataOutputStream out = connect().create(at("f"), (short) 4);
    out.write(DATA, 0, 1000);
    out.hflush();
    kill(pipeline(out).get(1).getXferAddr());
    out.write(DATA, 1000, DATA.length - 1000);
    out.close();
    holds(at("f"), DATA.length);
    restart();
  }

  static void aBlockIsSealedWhenADatanodeDiesAtItsClose() throws Exception {
    FSDataOutputStream out = connect().create(at("f"));
    out.write(DATA, 0, 1024);
    out.hflush();
    kill(pipeline(out).get(2).getXferAddr());
    out.close();
    holds(at("f"), 1024);
    restart();
  }

  static void aBlockIsAbandonedWhenItsPipelineCannotStart() throws Exception {
    FSDataOutputStream out = connect().create(at("f"), (short) 4);
    out.write(DATA, 0, BLOCK - 1);
    out.hflush();
    String victim = pipeline(out).get(1).getXferAddr();
    out.write(DATA, BLOCK - 1, 1);
    out.hflush();
    kill(victim);
    out.write(DATA, BLOCK, 100);
    out.close();
    holds(at("f"), BLOCK + 100);
    restart();
  }

  static void checksumsAreThoseOfHdfs() throws Exception {
    int length = 70_000;
    Files.write(java.nio.file.Path.of("short"), Arrays.copyOf(DATA, length));
    run("skep", "fs", "-put", "short", at("native").toString());
    ByteBuffer sums = ByteBuffer.allocate((length + 511) / 512 * 4);
    for (int from = 0; from < length; from += 512) sums.putInt(crc(from, Math.min(512, length - from)));
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    // The client hashes its whole buffer of 32 bytes.
    String expected = HexFormat.of().formatHex(md5.digest(Arrays.copyOf(md5.digest(sums.array()), 32)));
    for (Path file : List.of(put("f", length), at("native"))) {
      same("MD5-of-0MD5-of-512CRC32C:" + expected, fs.getFileChecksum(file).toString());
    }
    fs = connect("dfs.checksum.combine.mode", "COMPOSITE_CRC");
    FileChecksum composite = fs.getFileChecksum(put("big", DATA.length));
    same(crc(0, DATA.length), ByteBuffer.wrap(composite.getBytes()).getInt());
  }

  static int crc(int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(DATA, from, length);
    return (int) crc.getValue();
  }

  static void locationsAreTheDatanodes() throws Exception {
    BlockLocation[] blocks = fs.getFileBlockLocations(put("f", DATA.length), BLOCK + 1, BLOCK);
    same(List.of((long) BLOCK, 2L * BLOCK), Arrays.stream(blocks).map(BlockLocation::getOffset).toList());
    String fsck = run("skep", "fsck", at("f").toString(), "-files", "-blocks", "-locations");
    String second = fsck.lines().filter(line -> line.startsWith("1. ")).findFirst().orElseThrow();
    same(3L, Arrays.stream(blocks[0].getNames()).filter(second::contains).count());
    same(4, fs.getDataNodeStats().length);
    same(4, fs.listLocatedStatus(dir).next().getBlockLocations().length);
    same(true, fs.getStatus().getRemaining() > 0);
    same("HOT", fs.getStoragePolicy(dir).getName());
    same(List.of(), List.copyOf(fs.getTrashRoots(false)));
  }

  static void renameAndDeleteAnswerAsHdfsDoes() throws Exception {
    put("a", 1);
    put("b", 2);
    fs.mkdirs(at("d/e"));
    same(false, fs.rename(at("missing"), at("x")));
    same(false, fs.rename(at("a"), at("b")));
    same(false, fs.rename(at("a"), at("no/parent")));
    same(false, fs.rename(at("d"), at("d/e")));
    same(true, fs.rename(at("a"), at("a")));
    same(true, fs.rename(at("a"), at("d")));
    fails("FileAlreadyExistsException", () -> fs.rename(at("b"), at("d/a"), Options.Rename.NONE));
    fs.rename(at("b"), at("d/a"), Options.Rename.OVERWRITE);
    holds(at("d/a"), 2);
    same(false, fs.delete(at("missing"), true));
    same(false, fs.exists(at("d/a/below")));
    fails("PathIsNotEmptyDirectoryException", () -> fs.delete(at("d"), false));
    same(true, fs.delete(at("d"), true));
  }

  static void fileContextCommitsACheckpoint() throws Exception {
    FileContext context = FileContext.getFileContext(fs.getConf());
    context.setUMask(new FsPermission("077"));
    for (int length : new int[] {10, 20}) {
      try (FSDataOutputStream out =
          context.create(at("d/temporary"), EnumSet.of(CreateFlag.CREATE), Options.CreateOpts.createParent())) {
        out.write(DATA, 0, length);
      }
      context.rename(at("d/temporary"), at("d/offsets"), Options.Rename.OVERWRITE);
    }
    holds(at("d/offsets"), 20);
    same("rwx------", context.getFileStatus(at("d")).getPermission().toString());
    same("rw-------", context.getFileLinkStatus(at("d/offsets")).getPermission().toString());
    fails("FileNotFoundException", () -> context.create(at("missing"), EnumSet.of(CreateFlag.OVERWRITE)));
    PathHandle handle = fs.getPathHandle(fs.getFileStatus(at("d/offsets")));
    try (FSDataInputStream in = fs.open(handle)) { same(20, in.available()); }
  }

  static void errorsHaveTheirJavaClasses() throws Exception {
    Path file = put("f", 1);
    fails("FileNotFoundException", () -> fs.open(at("missing")));
    fails("FileNotFoundException", () -> fs.open(dir));
    fails("FileNotFoundException", () -> fs.listStatus(at("missing")));
    fails("FileNotFoundException", () -> fs.mkdir(at("no/parent"), null));
    fails("FileAlreadyExistsException", () -> fs.create(file, false));
    fails("FileAlreadyExistsException", () -> fs.mkdirs(file));
    fails("ParentNotDirectoryException", () -> fs.create(at("f/below")));
    fails("AclException", () -> fs.modifyAclEntries(file, AclEntry.parseAclSpec("default:user:a:rwx", true)));
    fails("RpcNoSuchMethodException", () -> fs.createSnapshot(dir));
    fs.setPermission(file, new FsPermission("600"));
    UserGroupInformation.createRemoteUser("ada").doAs((PrivilegedExceptionAction<Void>) () -> {
      fails("AccessControlException", () -> connect().open(file));
      fails("AccessControlException", () -> connect().access(file, FsAction.READ));
      same(1L, connect().listLocatedStatus(dir).next().getLen());
      return null;
    });
    fs.setQuota(dir, 2, HdfsConstants.QUOTA_DONT_SET);
    fails("NSQuotaExceededException", () -> fs.mkdirs(at("d")));
    fs.setQuota(dir, HdfsConstants.QUOTA_RESET, 100);
    fails("DSQuotaExceededException", () -> put("g", 1));
    same(100L, fs.getQuotaUsage(dir).getSpaceQuota());
    fs.setSafeMode(SafeModeAction.ENTER);
    try {
      fails("SafeModeException", () -> fs.mkdirs(at("d")));
    } finally {
      fs.setSafeMode(SafeModeAction.LEAVE);
    }
  }

  // The last, since it breaks the connection that the others share.
  static void aWriterOutlivesTheGateway() throws Exception {
    fs = connect("dfs.client.retry.policy.enabled", "true", "dfs.client.retry.policy.spec", "100,50");
    FSDataOutputStream out = fs.create(at("f"));
    out.write(DATA, 0, 1000);
    out.hflush();
    kill(FileSystem.getDefaultUri(fs.getConf()).getAuthority());
    restart();
    out.write(DATA, 1000, DATA.length - 1000);
    out.close();
    holds(at("f"), DATA.length);
  }

  public static void main(String[] names) throws Exception {
    new Random(1).nextBytes(DATA);
    for (String name : names) {
      fs = connect();
      dir = fs.makeQualified(new Path("/checks/" + name));
      try {
        fs.mkdirs(dir);
        ClientChecks.class.getDeclaredMethod(name).invoke(null);
        System.out.println(name + " ok");
      } catch (InvocationTargetException failure) {
        System.out.println(name + " failed");
        failure.getCause().printStackTrace(System.out);
        restart();
      }
    }
    System.exit(0);
  }
}
