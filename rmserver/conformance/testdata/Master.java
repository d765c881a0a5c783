import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** An ApplicationMaster that registers, asks for nothing, and succeeds once the file in its argument exists. */
public class Master {
  public static void main(String[] args) throws Exception {
    var manager = ClientRMProxy.createRMProxy(new YarnConfiguration(), ApplicationMasterProtocol.class);
    manager.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("localhost", 0, ""));
    for (int reply = 0; !Files.exists(Path.of(args[0])); Thread.sleep(200)) {
      reply = manager.allocate(AllocateRequest.newInstance(reply, 0, List.of(), List.of(), null)).getResponseId();
    }
    var outcome = FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "");
    while (!manager.finishApplicationMaster(outcome).getIsUnregistered()) {
      Thread.sleep(50);
    }
    System.exit(0);
  }
}
