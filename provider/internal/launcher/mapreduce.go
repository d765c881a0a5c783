package launcher

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	mapReduceTags    = "mapreduce.job.tags"
	mapReduceStaging = "yarn.app.mapreduce.am.staging-dir"
	mapReduceHistory = "mapreduce.jobhistory.intermediate-done-dir"
)

var mapReduce = framework{
	title: "MapReduce", program: "hadoop",
	homeSetting: "hadoop_home", homeVariable: "HADOOP_HOME", javaOptions: "HADOOP_CLIENT_OPTS",
	keys: keys{
		name:     "mapreduce.job.name",
		queue:    "mapreduce.job.queuename",
		priority: "mapreduce.job.priority",
		tags:     mapReduceTags,
		attempts: "mapreduce.am.max-attempts",
		staging:  mapReduceStaging,
		labels: []string{
			"mapreduce.job.node-label-expression", "mapreduce.job.am.node-label-expression",
			"mapreduce.map.node-label-expression", "mapreduce.reduce.node-label-expression",
		},
		envPrefixes: []string{"yarn.app.mapreduce.am.env.", "mapreduce.map.env.", "mapreduce.reduce.env."},
		fixed: []fixedSetting{
			{"mapreduce.framework.name", "yarn", "otherwise the job runs inside the launcher, and not on the cluster"},
		},
		aliases: map[string]string{
			"mapred.job.name":       "mapreduce.job.name",
			"mapred.job.queue.name": "mapreduce.job.queuename",
			"mapred.job.priority":   "mapreduce.job.priority",
		},
		hadoopKey: func(key string) string { return key },
	},
	traits:         Traits{IsProgram: true, ProgramType: api.TypeMapReduce, IgnoredSettingsRemedy: genericOptionsRemedy},
	validate:       validateMapReduce,
	needsMainClass: func(Job) bool { return true },
	defaults:       mapReduceDefaults,
	onStagingArea:  mapReduceOnStagingArea,
	command:        mapReduceCommand,
	failureRemedy:  mapReduceFailureRemedy,
}

// splitFileOptions parts the leading options with which Hadoop ships files from the program's own arguments.
func splitFileOptions(args []string) (options, own []string) {
	n := 0
	for n+1 < len(args) && slices.Contains([]string{"-files", "-libjars", "-archives"}, args[n]) {
		n += 2
	}
	return args[:n], args[n:]
}

func validateMapReduce(job Job) error {
	_, isLocal := LocalPath(job.Application)
	_, own := splitFileOptions(job.Args)
	switch {
	case job.Application != "" && !isLocal:
		return invalid("application", "hadoop jar runs the program on this machine, so it cannot take the URL %s; give a local file", job.Application)
	case strings.Contains(job.Submission.Name, "${"):
		return invalid("name", "has ${, which MapReduce would expand; write it without")
	case len(own) > 0 && (strings.HasPrefix(own[0], "-D") || slices.Contains([]string{"-conf", "-fs", "-jt"}, own[0])):
		return invalid("args", "%s would reach the program as an argument, and not Hadoop as an option; put settings in conf", own[0])
	case slices.Contains(own, "--"):
		return invalid("args", "Hadoop drops the argument -- before the program sees it; remove it")
	}
	return nil
}

func mapReduceDefaults(_ installation, access Access) (settings, error) {
	defaults := settings{}
	for _, key := range []string{mapReduceTags, mapReduceStaging, mapReduceHistory} {
		defaults[key] = access.Property(key)
	}
	return defaults, nil
}

func mapReduceCommand(ctx context.Context, d draft) error {
	if err := checkMapReduceClasspath(ctx, d); err != nil {
		return err
	}
	if d.StagingDir != "" && d.setting(mapReduceHistory) == "" {
		// Its default follows the staging directory, but the history server looks for it under the default one.
		d.settings[mapReduceHistory] = "/tmp/hadoop-yarn/staging/history/done_intermediate"
	}

	if d.access.Keytab != "" {
		d.setenv("KRB5KEYTAB", d.access.Keytab) // the program runs as long as its job, and logs in again with this
	}

	jar, err := mapReduceJar(d)
	if err != nil {
		return err
	}
	d.Args = []string{"jar", jar}
	// A class that the manifest names is run in any case, and would get its own name as an argument.
	if manifest, _ := manifestOf(d.job.Application); d.job.MainClass != "" && d.job.MainClass != manifest["main-class"] {
		d.Args = append(d.Args, d.job.MainClass)
	}
	options, own := splitFileOptions(d.job.Args)
	d.Args = slices.Concat(d.Args, d.settings.properties(), options, []string{"--"}, own)
	return nil
}

// mapReduceJar returns an absolute path at which Hadoop can find the jar again. A program looks for it by the URL of
// one of its classes, and Hadoop decodes that as a form: + becomes a space, and ! ends the path.
func mapReduceJar(d draft) (string, error) {
	local, _ := LocalPath(d.job.Application)
	jar, err := filepath.Abs(local)
	if err != nil || !strings.ContainsAny(jar, "+!") {
		return jar, err
	}
	link := filepath.Join(d.tempDir, "job.jar")
	return link, os.Symlink(jar, link)
}

const genericOptionsRemedy = "A MapReduce program gets its settings as -D options before its arguments, and must read them: " +
	"run it through Hadoop's ToolRunner, and make its job from getConf(). If the jar's first argument picks the program, " +
	"as in Hadoop's examples, give that name as main_class and not in args."

// mapReduceFailureRemedy recognizes a program that took the -D options for its own arguments: it quotes one, or prints its usage.
func mapReduceFailureRemedy(c Command, output string) string {
	isQuoted := func(arg string) bool { return strings.HasPrefix(arg, "-D") && strings.Contains(output, arg) }
	if slices.ContainsFunc(c.Args, isQuoted) || strings.Contains(strings.ToLower(output), "usage:") {
		return genericOptionsRemedy
	}
	return ""
}
