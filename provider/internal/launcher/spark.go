package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/magiconair/properties"
)

const (
	sparkExecutorEnv = "spark.executorEnv."
	sparkStaging     = "spark.yarn.stagingDir"
)

var spark = framework{
	title: "Spark", program: "spark-submit",
	homeSetting: "spark_home", homeVariable: "SPARK_HOME", javaOptions: "SPARK_SUBMIT_OPTS",
	keys: keys{
		name:        "spark.app.name",
		queue:       "spark.yarn.queue",
		priority:    "spark.yarn.priority",
		tags:        "spark.yarn.tags",
		attempts:    "spark.yarn.maxAppAttempts",
		staging:     sparkStaging,
		labels:      []string{"spark.yarn.am.nodeLabelExpression", "spark.yarn.executor.nodeLabelExpression"},
		envPrefixes: []string{"spark.yarn.appMasterEnv.", sparkExecutorEnv},
		fixed: []fixedSetting{
			{"spark.master", "yarn", "the provider manages the job as an application of YARN"},
			{"spark.submit.deployMode", "cluster", "in client mode the driver runs inside the launcher, which ends with the apply"},
			{"spark.yarn.submit.waitAppCompletion", "false", "it is the provider that waits, as wait_for says"},
		},
		reserved: map[string]string{
			"spark.remote": "would run the job through Spark Connect, not as an application of its own; remove the key",
		},
		hadoopKey: sparkHadoopKey,
	},
	traits:         Traits{ExitsAtAcceptance: true},
	validate:       validateSpark,
	needsMainClass: func(job Job) bool { return !isScript(job.Application) },
	defaults:       sparkDefaults,
	onStagingArea:  sparkOnStagingArea,
	command:        sparkCommand,
}

// sparkListKeys are the settings that spark-submit ignores when it is given the option for a list.
var sparkListKeys = map[string][]string{
	"py_files": {"spark.submit.pyFiles"},
	"jars":     {"spark.jars", "spark.yarn.dist.jars"},
	"files":    {"spark.files", "spark.yarn.dist.files"},
	"archives": {"spark.archives", "spark.yarn.dist.archives"},
}

func sparkHadoopKey(key string) string {
	if inHadoop, ok := strings.CutPrefix(key, "spark.hadoop."); ok {
		return inHadoop
	}
	return ""
}

// isScript tells Python and R from a jar as spark-submit does.
func isScript(application string) bool {
	return slices.Contains([]string{".py", ".R", ".r"}, filepath.Ext(application))
}

func validateSpark(job Job) error {
	for _, text := range job.texts() {
		if strings.Contains(strings.Join(text.values, ""), "\r") {
			return invalid(text.name, `holds a carriage return, which spark-submit would drop; remove it, as with replace(text, "\r", "")`)
		}
	}
	for _, pair := range settings(job.Conf).pairs() {
		if key, _, _ := strings.Cut(pair, "="); !strings.HasPrefix(key, "spark.") {
			return invalid("conf", "spark-submit ignores %[1]s, as it does every key that does not start with spark.; "+
				"if it is one of Hadoop's, write spark.hadoop.%[1]s", key)
		}
	}
	return cmp.Or(validateSparkApplication(job), validateSparkLists(job), validateScriptEnvironment(job))
}

// shellSpecials are the characters that a shell does not take as part of a plain word.
const shellSpecials = " \t\n\"'`\\$&|;<>()*?[]{}"

func validateSparkApplication(job Job) error {
	_, isLocal := LocalPath(job.Application)
	script := isScript(job.Application)
	switch {
	case script && job.MainClass != "":
		return invalid("main_class", "has no meaning for the script %s; remove it", job.Application)
	case script && strings.ContainsAny(fileName(job.Application), shellSpecials):
		return invalid("application", "Spark puts the name %q into a shell command as it is; rename the file, without spaces and punctuation",
			fileName(job.Application))
	case !script && !isLocal && strings.ContainsAny(job.Application, shellSpecials):
		return invalid("application", "Spark puts the URL %q into a shell command as it is; give one without spaces, quotes and a query",
			job.Application)
	}
	return nil
}

func validateSparkLists(job Job) error {
	for _, list := range job.lists() {
		for _, key := range sparkListKeys[list.name] {
			if _, isSet := job.Conf[key]; isSet && len(list.values) > 0 {
				return invalid("conf", "%s is set by %s; move its files there", key, list.name)
			}
		}
		for _, ref := range list.values {
			_, isLocal := LocalPath(ref)
			switch {
			case strings.Contains(ref, ","):
				return invalid(list.name, "Spark would split %q at the comma; list each file by itself, and rename one that has a comma", ref)
			case isLocal && strings.ContainsAny(ref, "*?[{"):
				return invalid(list.name, "Spark would take %q for a pattern, but a local file counts by its content; list each file, as with fileset()", ref)
			case strings.Contains(ref, "#") && strings.Contains(fileName(ref), " "):
				return invalid(list.name, "Spark cannot take the alias %q; choose one without spaces", fileName(ref))
			case strings.ContainsAny(fileName(ref), "\"`\\$"):
				return invalid(list.name, "a node's shell would expand the name %q; rename the file", fileName(ref))
			}
		}
	}
	return nil
}

func sparkConfDir(installed installation, access Access) string {
	return cmp.Or(getenv(access.Env, "SPARK_CONF_DIR"), filepath.Join(installed.home, "conf"))
}

func sparkDefaults(installed installation, access Access) (settings, error) {
	name := filepath.Join(sparkConfDir(installed, access), "spark-defaults.conf")
	text, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// Unlike Java, the library continues a line only across \n.
	lines := strings.ReplaceAll(string(text), "\r\n", "\n") + "\n"
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	defaults, err := loader.LoadBytes([]byte(lines))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return defaults.Map(), nil
}

func sparkCommand(ctx context.Context, d draft) error {
	if strings.ContainsAny(d.StagingDir, " %") {
		return fmt.Errorf("spark-submit cannot stage a job under %q, because of a space or a %% in that path; "+
			"set spark.yarn.stagingDir in conf to a directory without, which the nodes can read", filepath.Dir(d.StagingDir))
	}
	if err := checkSparkClasspath(ctx, d); err != nil {
		return err
	}
	if err := d.keepWorkersEnvironment(); err != nil {
		return err
	}
	if err := d.zipPyDirectories(); err != nil {
		return err
	}
	application, err := sparkApplication(d.job.Application)
	if err != nil {
		return err
	}

	d.Args = []string{"--master", "yarn", "--deploy-mode", "cluster"}
	for _, pair := range d.settings.pairs() {
		d.Args = append(d.Args, "--conf", pair)
	}
	if d.job.MainClass != "" {
		d.Args = append(d.Args, "--class", d.job.MainClass)
	}
	for _, list := range d.job.lists() {
		refs, err := sparkList(list.values)
		if err != nil {
			return err
		}
		if refs != "" {
			d.Args = append(d.Args, "--"+strings.ReplaceAll(list.name, "_", "-"), refs)
		}
	}
	d.Args = append(d.Args, application)
	for _, arg := range d.job.Args {
		d.Args = append(d.Args, escapeSparkArgument(arg))
	}
	return nil
}

// sparkApplication encodes the path of a jar, all of which Spark puts into a shell command as it is.
func sparkApplication(ref string) (string, error) {
	if isScript(ref) {
		return notAnOption(ref), nil
	}
	return encodeIfLocal(ref)
}

// sparkList encodes local files, because Spark takes a path that is no valid URL for a file's name, alias and all.
func sparkList(refs []string) (list string, err error) {
	encoded := make([]string, len(refs))
	for i, ref := range refs {
		encoded[i], err = encodeIfLocal(ref)
		if err != nil {
			return "", err
		}
	}
	return strings.Join(encoded, ","), nil
}

// sparkArgumentEscaper does what Spark, up to 4.3, omits when it quotes an argument for the container's command.
// With a Spark that did it too, package frameworktest would see the backslashes doubled.
var sparkArgumentEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`")

// escapeSparkArgument splits markers with a line continuation, because Spark would escape quotes.
func escapeSparkArgument(arg string) string {
	return splitMarkers(sparkArgumentEscaper.Replace(arg), "\\\n")
}
