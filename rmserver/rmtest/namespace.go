package rmtest

import (
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
)

// installedVariable carries what was installed into the namespace, and so tells a process that it is inside.
const installedVariable = "RMTEST_INSTALLED"

// isFrameworkSetting matches the variables by which the machine's own installations would reach a test.
var isFrameworkSetting = regexp.MustCompile(`^(SPARK_|PYSPARK_|FLINK_|HADOOP_|YARN_|KRB5)`).MatchString

// Installer fetches what tests need into an empty directory. It returns a description of
// that, which JSON can carry, and variables for the tests as NAME=value.
type Installer[T any] func(dir string) (installed T, env []string, err error)

// EnterNamespace starts the TestMain of tests with real frameworks, whose jobs listen on every interface.
// It calls install, runs the test binary again in a network namespace that has only loopback, and exits
// as that does. It returns only inside the namespace, with what was installed.
func EnterNamespace[T any](m *testing.M, install Installer[T]) (installed T) {
	flag.Parse()
	if flag.Lookup("test.list").Value.String() != "" {
		os.Exit(m.Run())
	}
	if text, inside := os.LookupEnv(installedVariable); inside {
		if err := errors.Join(setUpNamespace(), json.Unmarshal([]byte(text), &installed)); err != nil {
			log.Fatal(err)
		}
		return installed
	}
	err := runInNamespace(install)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
	return installed
}

func runInNamespace[T any](install Installer[T]) error {
	dir, err := os.MkdirTemp("", "frameworks-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	installed, env, err := install(dir)
	if err != nil {
		return err
	}
	text, err := json.Marshal(installed)
	if err != nil {
		return err
	}
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = slices.Concat(slices.DeleteFunc(os.Environ(), isFrameworkSetting), env, []string{installedVariable + "=" + string(text)})
	return runIsolated(cmd)
}
