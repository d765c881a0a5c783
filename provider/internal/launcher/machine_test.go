package launcher_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const launchTag = "terraform-launch:k3x9"

// hadoopScript answers as Hadoop's does when it is asked for its class path.
const hadoopScript = `#!/bin/sh
[ ! -f "$HADOOP_CONF_DIR/hadoop-env.sh" ] || . "$HADOOP_CONF_DIR/hadoop-env.sh"
echo "${HADOOP_CONF_DIR:-/conf}:/hadoop/*${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}"
`

// machine has Java and all three launchers, under one home, and a cluster that is only its settings.
type machine struct {
	launcher.Cluster // a command needs only Access

	t     *testing.T
	home  string
	homes launcher.Homes
	// site is Hadoop's configuration, and env what a launcher inherits.
	site map[string]string
	env  []string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	home := t.TempDir()
	writeTree(t, home, map[string]string{
		"bin/java": "", "bin/spark-submit": "", "bin/flink": "", "lib/flink-dist-2.3.0.jar": "", "bin/hadoop": hadoopScript,
	})
	for _, name := range []string{"SPARK_HOME", "FLINK_HOME", "HADOOP_HOME", "PATH"} {
		t.Setenv(name, "")
	}
	t.Setenv("JAVA_HOME", home)
	t.Setenv("HOME", t.TempDir())
	return &machine{t: t, home: home, homes: launcher.Homes{spark: home, flink: home, mapReduce: home}, site: map[string]string{}}
}

func writeTree(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
}

func (m *machine) install(name, text string) { writeTree(m.t, m.home, map[string]string{name: text}) }

func (m *machine) Access(context.Context, api.Submission) (launcher.Access, error) {
	property := func(key string) string { return m.site[key] }
	return launcher.Access{ConfDir: "/conf", Property: property, Env: slices.Clone(m.env)}, nil
}

func (m *machine) tryPrepare(job launcher.Job) (launcher.Command, error) {
	command, err := launcher.New(m.homes, m).Prepare(m.t.Context(), job, launchTag)
	m.t.Cleanup(func() {
		if err := command.Close(); err != nil {
			m.t.Error(err)
		}
	})
	return command, err
}

func (m *machine) prepare(job launcher.Job) launcher.Command {
	m.t.Helper()
	command, err := m.tryPrepare(job)
	if err != nil {
		m.t.Fatal(err)
	}
	return command
}

// valueIn returns the last value of a key among arguments or variables, or "unset".
func valueIn(pairs []string, key string) string {
	for _, pair := range slices.Backward(pairs) {
		if value, ok := strings.CutPrefix(strings.TrimPrefix(pair, "-D"), key+"="); ok {
			return value
		}
	}
	return "unset"
}

func expectValue(t *testing.T, pairs []string, key, want string) {
	t.Helper()
	if got := valueIn(pairs, key); got != want {
		t.Errorf("%s is %q, want %q", key, got, want)
	}
}

func expectError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error that says %q", err, phrase)
		}
	}
}
