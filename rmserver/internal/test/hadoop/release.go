package hadoop

import (
	"context"
	"crypto/sha256"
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

const openJavaLang = "--add-opens=java.base/java.lang=ALL-UNNAMED"

// release is the jars of one version, in the user's cache, and the Java that runs them.
type release struct{ dir, javaHome string }

func (r release) java() string { return filepath.Join(r.javaHome, "bin", "java") }
func (r release) lib() string  { return filepath.Join(r.dir, "lib") }
func (r release) jars() string { return filepath.Join(r.lib(), "*") }

func (r release) jvmFlags() []string {
	return append([]string{"-Xmx1g", "-Xms128m", openJavaLang}, quickStartFlags...)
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
	cache, err := os.UserCacheDir()
	if err != nil {
		return release{}, err
	}
	pom := projectFile(version)
	r := release{filepath.Join(cache, "localyarn", fmt.Sprintf("%s-%.4x", version, sha256.Sum256(pom))), javaHome}
	if err := os.MkdirAll(r.dir, 0o750); err != nil {
		return release{}, err
	}
	// One lock for all versions, since they share Maven's local repository.
	return r, createOnce(r.lib(), filepath.Join(filepath.Dir(r.dir), "lock"), func(lib string) error {
		pomFile := filepath.Join(r.dir, "pom.xml")
		if err := os.WriteFile(pomFile, pom, 0o600); err != nil {
			return err
		}
		mvn := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet", "--file", pomFile,
			"dependency:copy-dependencies", "-DoutputDirectory="+lib)
		mvn.Env = append(os.Environ(), "MAVEN_OPTS="+os.Getenv("MAVEN_OPTS")+" "+quickStartFlags[0])
		if out, err := mvn.CombinedOutput(); err != nil {
			return fmt.Errorf("fetching the jars, which needs Maven: %w\n%s", err, out)
		}
		return nil
	})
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

func projectFile(version string) []byte {
	artifacts := []string{
		"common", "yarn-client", "yarn-server-resourcemanager", "yarn-server-nodemanager", "yarn-server-timelineservice",
	}
	if version == shellVersion {
		artifacts = append(artifacts, "yarn-applications-distributedshell")
	}
	pom := []byte(`<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>yarnform</groupId><artifactId>localyarn</artifactId><version>0</version><packaging>pom</packaging>
  <dependencies>
`)
	for _, name := range artifacts {
		pom = fmt.Appendf(pom, "    <dependency><groupId>org.apache.hadoop</groupId>"+
			"<artifactId>hadoop-%s</artifactId><version>%s</version></dependency>\n", name, version)
	}
	borrow := func(group, artifact, version string) {
		pom = fmt.Appendf(pom, "    <dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>"+
			"<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>\n",
			group, artifact, version)
	}
	if version != shellVersion {
		borrow("org.apache.hadoop", "hadoop-yarn-applications-distributedshell", shellVersion)
	}
	if version == "3.5.0" { // it has moved to Jersey 2, and the borrowed jar catches an exception of Jersey 1
		borrow("com.sun.jersey", "jersey-client", "1.19.4")
	}
	return append(pom, "  </dependencies>\n</project>\n"...)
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
