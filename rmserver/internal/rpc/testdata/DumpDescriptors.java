import java.io.FileOutputStream;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.ipc.protobuf.ProtobufRpcEngine2Protos;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.FileDescriptorSet;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.FileDescriptor;
import org.apache.hadoop.yarn.proto.ApplicationClientProtocol;
import org.apache.hadoop.yarn.proto.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.proto.ContainerManagementProtocol;

/** Writes the definitions of the headers and the three protocols, with all that they import, to a file. */
public class DumpDescriptors {
  static final Set<FileDescriptor> files = new LinkedHashSet<>();

  static void add(FileDescriptor file) {
    file.getDependencies().forEach(DumpDescriptors::add);
    files.add(file);
  }

  public static void main(String[] args) throws Exception {
    add(RpcHeaderProtos.getDescriptor());
    add(ProtobufRpcEngine2Protos.getDescriptor());
    add(ApplicationClientProtocol.getDescriptor());
    add(ApplicationMasterProtocol.getDescriptor());
    add(ContainerManagementProtocol.getDescriptor());
    FileDescriptorSet.Builder set = FileDescriptorSet.newBuilder();
    files.forEach(file -> set.addFile(file.toProto()));
    try (FileOutputStream out = new FileOutputStream(args[0])) {
      set.build().writeTo(out);
    }
  }
}
