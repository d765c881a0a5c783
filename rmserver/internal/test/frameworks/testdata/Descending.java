import org.apache.hadoop.io.Text;

/** Sorts MapReduce's keys from the last to the first. */
public final class Descending extends Text.Comparator {
  @Override
  public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
    return super.compare(b, bStart, bLength, a, aStart, aLength);
  }
}
