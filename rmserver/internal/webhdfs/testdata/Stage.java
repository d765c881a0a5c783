import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** Stages files for an application as the frameworks do, and prints what each step gives. */
public class Stage {
  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    FileSystem fs = FileSystem.get(conf);
    Path dir = new Path(fs.getHomeDirectory(), ".sparkStaging/" + args[0]);
    Path file = new Path(dir, "a b+c%.jar");

    step("mkdirs", () -> FileSystem.mkdirs(fs, dir, new FsPermission("700")));
    step("write", () -> write(fs, file, 300_007));
    step("replication", () -> fs.setReplication(file, (short) 3));
    step("resolve", () -> FileContext.getFileContext(conf).resolvePath(file).toUri().getPath());
    step("list", () -> fs.listStatus(dir)[0].getPath());
    step("missing", () -> fs.exists(new Path(dir, "missing")));
    step("outside", () -> fs.exists(new Path("/data/input")));
    step("too large", () -> write(fs, new Path(dir, "large"), 23_000_001));

    System.out.println("waiting for the server to stop");
    System.in.read();
    step("seek", () -> {
      try (FSDataInputStream in = fs.open(file)) {
        in.seek(299_999);
        return in.read() + " " + in.readAllBytes().length;
      }
    });
    step("delete", () -> fs.delete(dir, true));
  }

  static long write(FileSystem fs, Path file, int size) throws IOException {
    try (FSDataOutputStream out = FileSystem.create(fs, file, new FsPermission("644"))) {
      for (int i = 0; i < size; i++) {
        out.write(i % 251);
      }
    }
    return fs.getFileStatus(file).getLen();
  }

  static void step(String name, Callable<Object> step) throws Exception {
    try {
      System.out.println(name + ": " + step.call());
    } catch (IOException e) {
      System.out.println(name + ": " + e.getMessage());
    }
  }
}
