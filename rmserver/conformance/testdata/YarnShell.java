import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.cli.ApplicationCLI;
import org.apache.hadoop.yarn.client.cli.NodeCLI;
import org.apache.hadoop.yarn.client.cli.QueueCLI;
import org.apache.hadoop.yarn.client.cli.TopCLI;
import org.apache.hadoop.yarn.client.cli.YarnCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Runs many commands of Hadoop's yarn in one JVM. Each line of the input is the arguments of one, or "submit".
 * Its output ends with the line "exit CODE", or "exit CLASS" for an exception.
 */
public class YarnShell {
  public static void main(String[] unused) throws Exception {
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in));
    System.setIn(new PipedInputStream(new PipedOutputStream())); // the keyboard of top
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      try {
        System.out.println("\nexit " + run(line.split(" ")));
      } catch (Exception e) {
        e.printStackTrace();
        System.out.println("\nexit " + e.getClass().getSimpleName());
      }
    }
    System.exit(0);
  }

  static int run(String[] args) throws Exception {
    String[] options = Arrays.copyOfRange(args, 1, args.length);
    return switch (args[0]) {
      case "submit" -> submit();
      case "node" -> run(new NodeCLI(), options);
      case "queue" -> run(new QueueCLI(), options);
      case "top" -> run(new OneScreen(), options);
      default -> run(new ApplicationCLI(), args);
    };
  }

  static int run(YarnCLI cli, String[] args) throws Exception {
    cli.setSysOutPrintStream(System.out);
    cli.setSysErrPrintStream(System.out);
    try {
      return ToolRunner.run(cli, args);
    } catch (CancellationException e) {
      return 0;
    } finally {
      cli.stop();
    }
  }

  static class OneScreen extends TopCLI {
    OneScreen() throws Exception {}

    @Override
    protected void setTerminalSequences() {}

    @Override
    protected void printApps(String rows) {
      super.printApps(rows);
      throw new CancellationException();
    }
  }

  /** Submits an ApplicationMaster that never registers, and prints the id. */
  static int submit() throws Exception {
    try (YarnClient client = YarnClient.createYarnClient()) {
      client.init(new YarnConfiguration());
      client.start();
      ApplicationSubmissionContext app = client.createApplication().getApplicationSubmissionContext();
      app.setApplicationName("monthly report");
      app.setApplicationType("SHELL");
      app.setApplicationTags(Set.of("Yarn-Shell"));
      app.setPriority(Priority.newInstance(2));
      app.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, 1234L));
      app.setResource(Resource.newInstance(300, 3));
      app.setAMContainerSpec(ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of("sleep", "600"), null, null, null));
      System.out.print(client.submitApplication(app));
    }
    return 0;
  }
}
