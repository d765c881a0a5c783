import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sums the odd and the even numbers up to 101, into files under the URL that it is given. */
public final class FlinkSums {
  public static void main(String[] args) throws Exception {
    var flink = StreamExecutionEnvironment.getExecutionEnvironment();
    flink.setRuntimeMode(RuntimeExecutionMode.BATCH);
    flink.fromSequence(1, 101)
        .keyBy(n -> n % 2)
        .reduce(Long::sum)
        .sinkTo(FileSink.forRowFormat(new Path(args[0]), new SimpleStringEncoder<Long>()).build());
    flink.execute();
  }
}
