import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.ServerRMProxy;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/**
 * Simulated nodes and ApplicationMasters for a real ResourceManager. It executes one command on
 * each line of its input, and answers "done". Any failure ends it. The commands are
 * the methods of Fleet in load.go.
 *
 * <p>The AMs are managed ones: the ResourceManager launches them on a node, so they count
 * against the AM share with their own size.
 */
public class Fleet {
  private static final YarnConfiguration CONF = new YarnConfiguration();
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int SETTLING_ROUNDS = 15;

  private final Map<String, CompletableFuture<Master>> masters = new ConcurrentHashMap<>();
  private final AtomicLong granted = new AtomicLong();
  private final AtomicLong rounds = new AtomicLong(); // of heartbeats, one from each node
  private volatile long heartbeatMs;

  public static void main(String[] args) {
    Fleet fleet = new Fleet();
    orExit(() -> {
      for (Scanner in = new Scanner(System.in); in.hasNext(); System.out.println("done")) {
        fleet.execute(in);
      }
    });
    System.exit(0);
  }

  private void execute(Scanner in) throws Exception {
    String command = in.next();
    switch (command) {
      case "nodes" -> join(in.nextInt(), Resource.newInstance(in.nextLong(), in.nextInt()), in.nextLong());
      case "master" -> masterOf(in.next()).get();
      case "ask" -> masterOf(in.next()).get().ask(in.nextInt(), Resource.newInstance(in.nextLong(), in.nextInt()));
      case "granted" -> {
        long total = in.nextLong();
        await(() -> granted.get() >= total);
      }
      case "settle" -> {
        long last = rounds.get() + SETTLING_ROUNDS;
        await(() -> rounds.get() > last);
      }
      default -> throw new IllegalArgumentException("there is no command " + command);
    }
  }

  private CompletableFuture<Master> masterOf(String app) {
    return masters.computeIfAbsent(app, unused -> new CompletableFuture<>());
  }

  private void join(int count, Resource size, long heartbeatMs) throws Exception {
    this.heartbeatMs = heartbeatMs;
    int launchPort = serveLaunches();
    ResourceTracker tracker = ServerRMProxy.createRMProxy(CONF, ResourceTracker.class);
    List<NodeHeartbeatRequest> beats = new ArrayList<>();
    while (beats.size() < count) {
      NodeId id = NodeId.newInstance(LOOPBACK.getHostAddress(), relayTo(launchPort));
      var healthy = NodeHealthStatus.newInstance(true, "", System.currentTimeMillis());
      var status = NodeStatus.newInstance(id, 0, List.of(), List.of(), healthy, null, null, null);
      var registration = RegisterNodeManagerRequest.newInstance(id, 0, size, YarnVersionInfo.getVersion(), null, null);
      registration.setNodeStatus(status);
      var joined = tracker.registerNodeManager(registration);
      requireNormal(joined.getNodeAction(), joined.getDiagnosticsMessage());
      beats.add(NodeHeartbeatRequest.newInstance(status, joined.getContainerTokenMasterKey(), joined.getNMTokenMasterKey(), null));
    }
    spawn(() -> {
      for (; ; rounds.incrementAndGet()) {
        long due = System.currentTimeMillis() + heartbeatMs;
        for (NodeHeartbeatRequest beat : beats) {
          var reply = tracker.nodeHeartbeat(beat);
          requireNormal(reply.getNodeAction(), reply.getDiagnosticsMessage());
          NodeStatus status = beat.getNodeStatus();
          status.setResponseId(reply.getResponseId());
          beat.setNodeStatus(status);
        }
        Thread.sleep(Math.max(due - System.currentTimeMillis(), 0));
      }
    });
  }

  private static void requireNormal(NodeAction action, String diagnostics) {
    if (action != NodeAction.NORMAL) {
      throw new IllegalStateException("a node was told to " + action + ": " + diagnostics);
    }
  }

  /** Serves the two calls that a ResourceManager makes of a node, and returns the port. */
  private int serveLaunches() {
    Class<?>[] protocol = {ContainerManagementProtocol.class};
    Object node = Proxy.newProxyInstance(Fleet.class.getClassLoader(), protocol, (self, method, args) -> {
      if (method.getName().equals("startContainers")) {
        ByteBuffer tokens = ((StartContainersRequest) args[0]).getStartContainerRequests().get(0).getContainerLaunchContext().getTokens();
        spawn(() -> new Master(tokens).run());
        return StartContainersResponse.newInstance(Map.of(), List.of(), Map.of());
      }
      if (method.getName().equals("stopContainers")) {
        return StopContainersResponse.newInstance(List.of(), Map.of());
      }
      throw new UnsupportedOperationException(method.getName());
    });
    Server server = YarnRPC.create(CONF).getServer(protocol[0], node, new InetSocketAddress(LOOPBACK, 0), CONF, null, 2);
    server.start();
    return server.getPort();
  }

  /** Returns a new port that leads to another. A node is named by its port, and a server for each would cost too much. */
  private static int relayTo(int port) throws IOException {
    ServerSocket listener = new ServerSocket(0, 0, LOOPBACK);
    spawn(() -> {
      while (true) {
        Socket caller = listener.accept();
        Socket server = new Socket(LOOPBACK, port);
        spawn(() -> copy(caller, server));
        spawn(() -> copy(server, caller));
      }
    });
    return listener.getLocalPort();
  }

  private static void copy(Socket from, Socket to) {
    try (from; to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException closed) {
      // The other direction has ended first.
    }
  }

  private class Master {
    private final String app;
    private final ApplicationMasterProtocol manager;
    private int lastReply;

    Master(ByteBuffer tokens) throws Exception {
      byte[] bytes = new byte[tokens.remaining()];
      tokens.get(bytes);
      Credentials credentials = new Credentials();
      credentials.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(bytes)));
      Token<?> token = credentials.getAllTokens().stream()
          .filter(t -> t.getKind().equals(AMRMTokenIdentifier.KIND_NAME)).findFirst().orElseThrow();
      app = ((AMRMTokenIdentifier) token.decodeIdentifier()).getApplicationAttemptId().getApplicationId().toString();
      token.setService(ClientRMProxy.getAMRMTokenService(CONF));
      UserGroupInformation self = UserGroupInformation.createRemoteUser(app);
      self.addToken(token);
      PrivilegedExceptionAction<ApplicationMasterProtocol> connect = () -> ClientRMProxy.createRMProxy(CONF, ApplicationMasterProtocol.class);
      manager = self.doAs(connect);
    }

    void run() throws InterruptedException {
      try {
        manager.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("", 0, ""));
        masterOf(app).complete(this);
        while (true) {
          heartbeat(List.of());
          Thread.sleep(Math.max(heartbeatMs, 1));
        }
      } catch (YarnException | IOException | NullPointerException refusal) {
        // Its application has been killed. That is a failure only to a command that waits for it.
        // Hadoop answers with a NullPointerException when the kill comes in the middle of a call.
        masterOf(app).completeExceptionally(refusal);
      }
    }

    void ask(int count, Resource size) throws YarnException, IOException {
      heartbeat(List.of(ResourceRequest.newInstance(Priority.newInstance(1), ResourceRequest.ANY, size, count)));
    }

    private synchronized void heartbeat(List<ResourceRequest> asks) throws YarnException, IOException {
      AllocateResponse reply = manager.allocate(AllocateRequest.newInstance(lastReply, 0, asks, List.of(), null));
      lastReply = reply.getResponseId();
      granted.addAndGet(reply.getAllocatedContainers().size());
    }
  }

  private interface Task {
    void run() throws Exception;
  }

  private static void orExit(Task task) {
    try {
      task.run();
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private static void spawn(Task task) {
    new Thread(() -> orExit(task)).start();
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(2);
    }
  }
}
