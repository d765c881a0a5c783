package hadoop

import (
	"bytes"
	"compress/gzip"
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Hadoop runs only ApplicationMasters, so a plain command goes through the generic one that it
// ships, DistributedShell. A node puts every command and variable between double
// quotes and replaces {{NAME}} in it. So all of the user's text travels as a packed
// script in a variable, and the command only unpacks that.

var (
	//go:embed master.sh
	masterScript string
	//go:embed instance.sh
	instanceScript string
)

const (
	masterVariable = "YARNFORM_MASTER"
	jobVariable    = "YARNFORM_JOB"
	// maxPackedBytes stays below the 128 KiB that Linux allows one variable.
	maxPackedBytes = 120 << 10

	// commandTag marks the applications that run a plain command. Reports do not show it.
	commandTag = "yarnform:command"
)

// shellMasterSize is what DistributedShell's AM takes beside the instances.
var shellMasterSize = api.Size{MemoryMB: 512, VCores: 1}

// stockClasspath is where Hadoop's own layout, and that of the Linux packages, keep the jars.
var stockClasspath = []string{
	"$HADOOP_CONF_DIR",
	"$HADOOP_COMMON_HOME/share/hadoop/common/*", "$HADOOP_COMMON_HOME/share/hadoop/common/lib/*",
	"$HADOOP_HDFS_HOME/share/hadoop/hdfs/*", "$HADOOP_HDFS_HOME/share/hadoop/hdfs/lib/*",
	"$HADOOP_YARN_HOME/share/hadoop/yarn/*", "$HADOOP_YARN_HOME/share/hadoop/yarn/lib/*",
	"$HADOOP_COMMON_HOME/*", "$HADOOP_COMMON_HOME/lib/*", "$HADOOP_YARN_HOME/*", "$HADOOP_YARN_HOME/lib/*",
}

// classpath puts the cluster's own classpath, if it sets and shows one, before the stock one.
func (b *Backend) classpath(ctx context.Context) (string, error) {
	own, err := b.property(ctx, "yarn.application.classpath")
	if err != nil {
		return "", err
	}
	var entries []string
	for entry := range strings.SplitSeq(own, ",") {
		entry = strings.TrimSpace(entry)
		if entry != "" {
			entries = append(entries, entry)
		}
	}
	return strings.Join(append(entries, stockClasspath...), ":"), nil
}

// shellLaunch returns the launch of an AM that runs the plain command of s.
func shellLaunch(s api.Submission, classpath string) (api.Launch, error) {
	variables := maps.Clone(s.Launch.Environment)
	if variables == nil {
		variables = api.Entries{}
	}
	variables[api.EnvAppID] = s.ID
	var words []string
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		words = append(words, shellQuote(name+"="+variables[name]))
	}
	instances := max(s.Instances, 1)
	job, err := pack(fmt.Sprintf("command=%s\ninstances=%d\nvariables=(%s)\nwrite_files() {\n%s\n}\n%s",
		shellQuote(s.Launch.Commands.Command), instances, strings.Join(words, " "), filesScript(s.Launch.Files), instanceScript))
	if err != nil {
		return api.Launch{}, err
	}
	// DistributedShell adds the redirections to an instance's command.
	master, err := pack(fmt.Sprintf("attempts=%d instances=%d memory_mb=%d vcores=%d start_instance=%s\n%s",
		max(s.MaxAttempts, 1), instances, s.Size.MemoryMB, s.Size.VCores, shellQuote(unpackAndRun(jobVariable)), masterScript))
	return api.Launch{
		Commands:    api.Commands{Command: unpackAndRun(masterVariable) + " 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"},
		Environment: api.Entries{"CLASSPATH": classpath, masterVariable: master, jobVariable: job},
	}, err
}

// masterLaunch passes the launch of a user's own AM through. Files, which Hadoop lacks, are written first.
func masterLaunch(l api.Launch) (api.Launch, error) {
	if len(l.Files) == 0 {
		return l, nil
	}
	packed, err := pack(filesScript(l.Files))
	environment := api.Entries{jobVariable: packed}
	maps.Copy(environment, l.Environment)
	l.Commands.Command = unpack(jobVariable) + " | /bin/bash || exit 1; " + l.Commands.Command
	l.Environment, l.Files = environment, nil
	return l, err
}

// filesScript returns one shell command that writes the files, executable as on rmserver.
func filesScript(files api.Entries) string {
	steps := []string{"true"}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// No word of the shell can hold a NUL.
		text := "printf %s " + strings.ReplaceAll(shellQuote(files[name]), "\x00", `'; printf '\0'; printf %s '`)
		steps = append(steps, fmt.Sprintf("mkdir -p %s && { %s; } >%s && chmod 755 %[3]s",
			shellQuote("./"+path.Dir(name)), text, shellQuote("./"+name)))
	}
	return strings.Join(steps, " &&\n")
}

func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// pack returns a script in characters that no shell and no node changes.
func pack(script string) (string, error) {
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression) // the level is valid, and a buffer cannot fail
	_, _ = w.Write([]byte(script))
	_ = w.Close()
	packed := base64.StdEncoding.EncodeToString(zipped.Bytes())
	if len(packed) > maxPackedBytes {
		return "", api.Errorf(api.CodeUnsupported, "am-container-spec.files",
			"the command, its environment and its files take %d bytes when compressed, and Hadoop can carry %d; "+
				"put large files in HDFS or on a web server, and let the command fetch them",
			zipped.Len(), base64.StdEncoding.DecodedLen(maxPackedBytes))
	}
	return packed, nil
}

func unpack(variable string) string { return "printenv " + variable + " | base64 -d | gzip -d" }

// unpackAndRun gives the script the container's log directory as its argument.
func unpackAndRun(variable string) string {
	return unpack(variable) + " >yarnform.sh && exec /bin/bash yarnform.sh <LOG_DIR>"
}
