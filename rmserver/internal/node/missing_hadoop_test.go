package node

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFailureForWantOfHadoopsJarsIsExplained(t *testing.T) {
	const (
		noMaster = "Error: Could not find or load main class org.apache.hadoop.mapreduce.v2.app.MRAppMaster"
		noConf   = "Caused by: java.lang.NoClassDefFoundError: org/apache/hadoop/conf/Configuration"
	)
	for name, c := range map[string]struct {
		home, printed string
		exit          int
		want          string
	}{
		"no Hadoop":         {"", noMaster, 1, "class org.apache.hadoop.mapreduce.v2.app.MRAppMaster. The node has no Hadoop."},
		"a wrong home":      {"/opt/hadop", noConf, 1, "class org.apache.hadoop.conf.Configuration. The node has HADOOP_HOME=/opt/hadop."},
		"a success":         {"", noConf, 0, ""},
		"the job's class":   {"", "Error: Could not find or load main class com.example.Job", 1, ""},
		"another project's": {"", "java.lang.NoClassDefFoundError: org/apache/hadoop/hive/conf/HiveConf", 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HADOOP_HOME", c.home)
			t.Setenv("HADOOP_CLASSPATH", "")
			h := newFetchHarness(t)
			h.start()
			app := h.newHadoopApp(1)
			j := app.run(fmt.Sprintf("(seq 4001; echo '%s') >$LOG_DIRS/stderr; exit %d", c.printed, c.exit))
			got := h.awaitEnd(j, c.exit, "").Diagnostics
			if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
				t.Errorf("the diagnostics are %q, want %q", got, c.want)
			}
		})
	}
}
