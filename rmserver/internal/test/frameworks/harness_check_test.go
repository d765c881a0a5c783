//go:build all

package frameworks

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
)

func TestContainersAreNobodysAndCanReadTheFrameworks(t *testing.T) {
	c := startCluster(t, minicluster.Options{})
	script := "id -un && ls " + homes.SparkHome + "/jars/ " + homes.FlinkHome + "/lib/ ${HADOOP_CLASSPATH%%:*} >/dev/null"
	if out := succeeds(t, c.rmserver("run", "--", "sh", "-c", script)); !strings.Contains(out, "nobody") {
		t.Errorf("the job printed %q", out)
	}
}
