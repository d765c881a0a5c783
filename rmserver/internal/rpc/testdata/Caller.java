import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewReservationRequest;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.NMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.YarnRPC;

/**
 * Makes one call for each line of its input, as a new user with a new client, and prints a line with the outcome.
 * A line has the servers' addresses, the protection, a token or "-", and what to call:
 * "reserve", "node", or a list with a filter of that many bytes.
 */
public class Caller {
  public static void main(String[] args) throws Exception {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split(" ");
      UserGroupInformation user = UserGroupInformation.createRemoteUser("anyone");
      if (!words[2].equals("-")) {
        Token<?> token = new Token<>();
        token.decodeFromUrlString(words[2]);
        user.addToken(new Text("token"), token);
      }
      PrivilegedAction<String> action = () -> call(configure(words[0].split(","), words[1]), words[3]);
      System.out.println("outcome: " + user.doAs(action));
    }
  }

  static YarnConfiguration configure(String[] addresses, String protection) {
    YarnConfiguration conf = new YarnConfiguration();
    conf.set("hadoop.rpc.protection", protection);
    conf.setInt("ipc.client.connect.retry.interval", 100);
    conf.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 100);
    conf.setInt(YarnConfiguration.CLIENT_NM_CONNECT_RETRY_INTERVAL_MS, 100);
    conf.set(YarnConfiguration.RM_ADDRESS, addresses[0]);
    if (addresses.length > 1) {
      conf.setBoolean(YarnConfiguration.RM_HA_ENABLED, true);
      conf.set(YarnConfiguration.RM_HA_IDS, "a,b");
      conf.set(YarnConfiguration.RM_ADDRESS + ".a", addresses[0]);
      conf.set(YarnConfiguration.RM_ADDRESS + ".b", addresses[1]);
    }
    return conf;
  }

  static String call(YarnConfiguration conf, String what) {
    try {
      if (what.equals("node")) {
        ContainerManagementProtocol node = NMProxy.createNMProxy(conf, ContainerManagementProtocol.class,
            UserGroupInformation.getCurrentUser(), YarnRPC.create(conf), NetUtils.createSocketAddr(conf.get(YarnConfiguration.RM_ADDRESS)));
        return node.getContainerStatuses(GetContainerStatusesRequest.newInstance(List.of())).toString();
      }
      ApplicationClientProtocol server = ClientRMProxy.createRMProxy(conf, ApplicationClientProtocol.class);
      if (what.equals("reserve")) {
        return server.getNewReservation(GetNewReservationRequest.newInstance()).toString();
      }
      GetApplicationsRequest request = GetApplicationsRequest.newInstance();
      int length = Integer.parseInt(what);
      if (length > 0) {
        request.setUsers(Set.of("u".repeat(length)));
      }
      return server.getApplications(request).getApplicationList().size() + " applications";
    } catch (Exception e) {
      return e.toString().lines().findFirst().get();
    }
  }
}
