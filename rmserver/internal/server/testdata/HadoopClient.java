import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Gets an id over RPC, stages a file for it and prints what it reads back, with nothing but its environment to go by. */
public class HadoopClient {
    public static void main(String[] args) throws Exception {
        URL[] confDir = {new File(System.getenv("HADOOP_CONF_DIR")).toURI().toURL()};
        Thread.currentThread().setContextClassLoader(new URLClassLoader(confDir));
        YarnConfiguration conf = new YarnConfiguration();

        try (YarnClient yarn = YarnClient.createYarnClient(); FileSystem staging = FileSystem.get(conf)) {
            yarn.init(conf);
            yarn.start();
            ApplicationId id = yarn.createApplication().getNewApplicationResponse().getApplicationId();

            Path file = new Path(staging.getHomeDirectory(), ".sparkStaging/" + id + "/greeting");
            try (var out = staging.create(file)) {
                out.writeUTF("hello");
            }
            try (var in = staging.open(file)) {
                System.out.println(in.readUTF() + " from " + staging.getHomeDirectory());
            }
        }
    }
}
