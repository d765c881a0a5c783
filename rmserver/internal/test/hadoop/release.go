package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// quickStartFlags suit a JVM that lives for a minute and shares its cores.
var quickStartFlags = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"}

// ContainerJavaOptions returns the JAVA_TOOL_OPTIONS that a [Cluster] gives its containers, so that their JVMs start sooner.
func ContainerJavaOptions() string { return strings.Join(quickStartFlags, " ") }

const openJavaLang = "--add-opens=java.base/java.lang=ALL-UNNAMED"

// release is the jars of one version, in the user's cache, and the Java that runs them.
type release struct {
	jarSet
	javaHome string
}

func (r release) java() string { return filepath.Join(r.javaHome, "bin", "java") }

func (r release) jvmFlags() []string {
	return append([]string{"-Xmx1g", "-Xms128m", openJavaLang}, quickStartFlags...)
}

// Fetch fills the cache with a release, so that it can be started where there is no network.
func Fetch(ctx context.Context, o Options) error {
	version := cmp.Or(o.Version, DefaultVersion)
	_, err := resolve(ctx, version)
	if err == nil && o.HDFS {
		_, err = fetchHDFS(ctx, version)
	}
	return err
}

// resolve fetches a version unless the cache has it. Several processes may call it at once.
func resolve(ctx context.Context, version string) (release, error) {
	if !slices.Contains(Versions, version) {
		return release{}, fmt.Errorf("choose one of the versions %s", strings.Join(Versions, ", "))
	}
	javaHome, err := findJava()
	if err != nil {
		return release{}, err
	}
	jars, err := fetchJars(ctx, version, releaseArtifacts(version)...)
	return release{jars, javaHome}, err
}

// createOnce has create make a file or directory, unless it exists. It appears whole
// or not at all.
func createOnce(path, lockPath string, create func(temporary string) error) error {
	if exists(path) {
		return nil
	}
	lock, err := os.OpenFile(lockPath, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil || exists(path) {
		return os.NewSyscallError("flock", err)
	}
	temporary := path + ".partial"
	if err := os.RemoveAll(temporary); err != nil {
		return err
	}
	if err := create(temporary); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// shellVersion is the one release whose DistributedShell ApplicationMaster Maven can fetch. The others borrow its jar.
const shellVersion = "3.4.2"

func releaseArtifacts(version string) (artifacts []artifact) {
	for _, name := range []string{
		"common", "yarn-client", "yarn-server-resourcemanager", "yarn-server-nodemanager", "yarn-server-timelineservice",
	} {
		artifacts = append(artifacts, hadoopArtifact(name, version))
	}
	shell := hadoopArtifact("yarn-applications-distributedshell", shellVersion)
	if version != shellVersion {
		shell = shell.alone()
	}
	artifacts = append(artifacts, shell)
	if version == "3.5.0" { // it has moved to Jersey 2, and the borrowed jar catches an exception of Jersey 1
		artifacts = append(artifacts, artifact{"com.sun.jersey", "jersey-client", "1.19.4", "*"})
	}
	return artifacts
}

func findJava() (string, error) {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		return home, nil
	}
	java, err := exec.LookPath("java")
	if err != nil {
		return "", fmt.Errorf("install Java 17, or set JAVA_HOME: %w", err)
	}
	java, err = filepath.EvalSymlinks(java)
	return filepath.Dir(filepath.Dir(java)), err
}
