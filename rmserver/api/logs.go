package api

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// LogFile is one of the files that a container has in its log directory.
type LogFile struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// LogFileList is the reply that lists a container's logs. rmserver only.
type LogFileList struct {
	Files []LogFile `json:"files"`
}

// LogNames returns the names of files.
func LogNames(files []LogFile) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	return names
}

// IsNodesLogFile reports whether a file is one that Hadoop's NodeManager writes before it starts a container's command.
func IsNodesLogFile(name string) bool {
	return name == "directory.info" || name == "launch_container.sh" || name == "prelaunch.err" || name == "prelaunch.out"
}

// FieldLogName is the [Error.Field] of a refusal to read a log file that the container does not have.
const FieldLogName = "name"

// IsNoSuchLogFile reports whether err says that a container has logs, but none of the name that was asked for.
func IsNoSuchLogFile(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Field == FieldLogName
}

// ValidateLogName refuses what cannot be the name of a [LogFile], such as a path.
func ValidateLogName(name string) error {
	if strings.Trim(name, ".") == "" || strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%q is not the name of a log file; give one without a directory, such as %s", name, Stderr)
	}
	return nil
}

// ContainerRole says what a container does for its application.
type ContainerRole string

// The roles of containers.
const (
	RoleMaster   ContainerRole = "master"   // the ApplicationMaster, such as Spark's driver
	RoleWorker   ContainerRole = "worker"   // one that the ApplicationMaster has asked for, such as a Spark executor
	RoleInstance ContainerRole = "instance" // of a plain command
)

// RoleIn returns the role of a container, given the attempts of its application.
func (c Container) RoleIn(attempts ...Attempt) ContainerRole {
	if c.Instance > 0 {
		return RoleInstance
	}
	for _, attempt := range attempts {
		if attempt.ContainerID == c.ID {
			return RoleMaster
		}
	}
	return RoleWorker
}

// Number is the instance that a container runs, or else the end of its id.
func (c Container) Number() int {
	if c.Instance > 0 {
		return c.Instance
	}
	id, _ := ParseContainerID(c.ID) // it comes from the server
	return id.Seq
}

// ContainerFilter chooses containers by role or by number. The zero value chooses all.
type ContainerFilter struct {
	Role   ContainerRole
	Number int
}

// ParseContainerFilter reads "master" or "driver", "workers" or "executors", or a [Container.Number].
func ParseContainerFilter(text string) (ContainerFilter, error) {
	switch text {
	case "master", "driver":
		return ContainerFilter{Role: RoleMaster}, nil
	case "workers", "executors":
		return ContainerFilter{Role: RoleWorker}, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return ContainerFilter{}, fmt.Errorf("%q chooses no container; give driver or master, executors or workers, or a number from 1", text)
	}
	return ContainerFilter{Number: number}, nil
}

// Matches reports whether f chooses a container, given the attempts of its application.
func (f ContainerFilter) Matches(c Container, attempts ...Attempt) bool {
	return (f.Role == "" || f.Role == c.RoleIn(attempts...)) && (f.Number == 0 || f.Number == c.Number())
}

// String names what f chooses.
func (f ContainerFilter) String() string {
	switch {
	case f.Role != "":
		return string(f.Role)
	case f.Number > 0:
		return "container " + strconv.Itoa(f.Number)
	}
	return "container"
}
