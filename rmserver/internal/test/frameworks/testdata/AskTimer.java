import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * AskTimer DIR ASKS INTERVAL... submits itself as an ApplicationMaster. For each polling interval, in
 * milliseconds, that asks for one container after another, and writes the nanoseconds from each ask
 * to its container into DIR/INTERVAL. The class must be in DIR.
 */
public final class AskTimer {
  private static final int WARM_UP_ASKS = 500;
  private static final YarnConfiguration CONF = new YarnConfiguration();

  public static void main(String[] args) throws Exception {
    if (System.getenv("CONTAINER_ID") == null) {
      submit(args);
      return;
    }
    try (AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient()) {
      rm.init(CONF);
      rm.start();
      rm.registerApplicationMaster("", -1, "");
      for (int i = 0; i < WARM_UP_ASKS; i++) {
        timeAsk(rm, 0);
      }
      for (String interval : List.of(args).subList(2, args.length)) {
        var times = new StringBuilder();
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
          Thread.sleep(ThreadLocalRandom.current().nextInt(100)); // to stay out of step with any heartbeat
          times.append(timeAsk(rm, Integer.parseInt(interval))).append('\n');
        }
        Files.writeString(Path.of(args[0], interval), times);
      }
      rm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    }
  }

  private static long timeAsk(AMRMClient<ContainerRequest> rm, int interval) throws Exception {
    var ask = new ContainerRequest(Resource.newInstance(128, 1), null, null, Priority.newInstance(1));
    long asked = System.nanoTime();
    rm.addContainerRequest(ask);
    List<Container> granted;
    while ((granted = rm.allocate(0).getAllocatedContainers()).isEmpty()) {
      Thread.sleep(interval);
    }
    long waited = System.nanoTime() - asked;
    rm.removeContainerRequest(ask);
    // Hadoop may grant a second container before it learns that the ask is gone.
    while (!granted.isEmpty()) {
      granted.forEach(container -> rm.releaseAssignedContainer(container.getId()));
      granted = rm.allocate(0).getAllocatedContainers();
    }
    return waited;
  }

  private static void submit(String[] args) throws Exception {
    try (YarnClient yarn = YarnClient.createYarnClient()) {
      yarn.init(CONF);
      yarn.start();
      var app = yarn.createApplication().getApplicationSubmissionContext();
      app.setResource(Resource.newInstance(512, 1));
      app.setMaxAppAttempts(1);
      app.setAMContainerSpec(ContainerLaunchContext.newInstance(
          Map.of(),
          Map.of("CLASSPATH", args[0] + ":{{HADOOP_CONF_DIR}}:" + System.getenv("HADOOP_CLASSPATH")),
          List.of("{{JAVA_HOME}}/bin/java -Xmx256m AskTimer", String.join(" ", args)),
          null, null, null));
      var report = yarn.getApplicationReport(yarn.submitApplication(app));
      while (report.getFinalApplicationStatus() == FinalApplicationStatus.UNDEFINED) {
        Thread.sleep(1000);
        report = yarn.getApplicationReport(report.getApplicationId());
      }
      if (report.getFinalApplicationStatus() != FinalApplicationStatus.SUCCEEDED) {
        throw new IllegalStateException(report.getDiagnostics());
      }
    }
  }
}
