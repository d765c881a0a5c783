//go:build all

package webhdfs_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The two releases of Spark carry the oldest and the newest of Hadoop's clients.
func TestHadoopsOwnClient(t *testing.T) {
	frameworks := must(hadoop.InstallFrameworks(t.Context(), t.TempDir()))(t)
	for name, home := range map[string]string{"Spark 3": frameworks.Spark3Home, "Spark 4": frameworks.SparkHome} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := rmtest.Start(t, rmtest.Options{NoNode: true, Flags: []string{"--user-stored-mb", "3"}})
			ana := newUser(t, s, "ana")
			id, dir := ana.newApp()
			got := stageWithJava(t, ana, home, id)
			for _, want := range []string{
				"mkdirs: true\n", "write: 300007\n", "replication: true\n", "resolve: " + dir + "/a b+c%.jar\n",
				"list: webhdfs://rmserver" + dir + "/a b+c%.jar\n", "missing: false\n",
				"outside: /data/input is not in an application's staging directory",
				"too large: even a part of the file is too much",
				"seek: 54 7\n", "delete: true\n",
			} {
				if !strings.Contains(got, want) {
					t.Errorf("want %q in:\n%s", want, got)
				}
			}
		})
	}
}

// stageWithJava returns the output of Stage.java. The program's last steps begin while the server is stopped.
func stageWithJava(t *testing.T, u *user, sparkHome, id string) string {
	t.Helper()
	classPath := u.env["HADOOP_CONF_DIR"] + ":" + filepath.Join(sparkHome, "jars", "*")
	java := exec.CommandContext(t.Context(), "java", "-XX:TieredStopAtLevel=1", "-cp", classPath,
		"-Dorg.apache.logging.log4j.level=INFO", "testdata/Stage.java", id)
	java.Env = os.Environ()
	for name, value := range u.env {
		java.Env = append(java.Env, name+"="+value)
	}
	input, output := must(java.StdinPipe())(t), must(java.StdoutPipe())(t)
	java.Stderr = java.Stdout
	if err := java.Start(); err != nil {
		t.Fatal(err)
	}
	var lines strings.Builder
	var stopped bool
	for scanner := bufio.NewScanner(output); scanner.Scan(); {
		switch line := scanner.Text(); {
		case line == "waiting for the server to stop":
			u.server.Stop()
			stopped = true
			_ = input.Close()
		case !strings.Contains(line, "Retrying connect"):
			lines.WriteString(line + "\n")
		case stopped:
			u.server.Restart()
			stopped = false
		}
	}
	if err := java.Wait(); err != nil {
		t.Fatalf("%v:\n%s", err, &lines)
	}
	return lines.String()
}
