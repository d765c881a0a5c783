//go:build all

package frameworks

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// containerProcess is the directory in /proc of a container's process.
type containerProcess string

// processesOf returns those of a container, or of all containers of an application.
// Ids are unique to a test, since they hold the time at which its server started.
func processesOf(id string) (found []containerProcess) {
	variable := "CONTAINER_ID=" + id
	if app, ok := strings.CutPrefix(id, "application_"); ok {
		variable = "CONTAINER_ID=container_" + app
	}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if p := containerProcess(dir); bytes.Contains(p.read("environ"), []byte(variable)) {
			found = append(found, p)
		}
	}
	return found
}

// javaOf returns the one JVM of a container.
func (c *cluster) javaOf(containerID string) containerProcess {
	c.t.Helper()
	for _, p := range processesOf(containerID) {
		if string(p.read("comm")) == "java\n" {
			return p
		}
	}
	c.t.Fatalf("%s runs no JVM", containerID)
	return ""
}

func (p containerProcess) path(name string) string { return filepath.Join(string(p), name) }

// read returns nothing once the process has ended.
func (p containerProcess) read(name string) []byte {
	data, _ := os.ReadFile(p.path(name))
	return data
}

func (p containerProcess) variable(name string) string {
	for entry := range strings.SplitSeq(string(p.read("environ")), "\x00") {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (p containerProcess) pid() int {
	pid, _ := strconv.Atoi(filepath.Base(string(p)))
	return pid
}

// command returns one that runs in the working directory of the process, and sees the files that it sees.
func (p containerProcess) command(script string) []string {
	return []string{"--target", strconv.Itoa(p.pid()), "--mount", "--root", "--wd", "sh", "-c", script}
}
