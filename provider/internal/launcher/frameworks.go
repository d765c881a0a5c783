package launcher

import "context"

// framework is all that differs from one framework to the next.
type framework struct {
	title string
	// program is the launcher's name, in bin under the framework's home.
	program                   string
	homeSetting, homeVariable string
	// javaOptions is the variable from which the launcher takes options for its own JVM.
	javaOptions string
	// versionFile must match under the home, if the command depends on the version in that file's name.
	versionFile string

	keys   keys
	traits Traits

	// validate refuses what this framework alone cannot take.
	validate func(Job) error
	// needsMainClass reports whether the launcher runs the application as a jar.
	needsMainClass func(Job) bool
	// defaults reads the settings that the launcher has before it is given any.
	defaults func(installation, Access) (settings, error)
	// onStagingArea adds the settings for a cluster that has an [Access.StagingArea]. It may be nil.
	onStagingArea func(draft) error
	// command completes the command from the job and its settings.
	command func(context.Context, draft) error
	// failureRemedy is [Framework.FailureRemedy]. It may be nil.
	failureRemedy func(c Command, output string) string
}

// keys are the settings through which the attributes of a job reach a framework.
type keys struct {
	name, queue, priority, tags, attempts, staging string

	// labels and envPrefixes cover the ApplicationMaster and the workers.
	labels, envPrefixes []string
	// fixed have one value in every launch.
	fixed []fixedSetting
	// reserved are keys that conf must not set, each with the rest of the sentence that says so.
	reserved map[string]string
	// aliases lead from other names of a key, such as deprecated ones, to the name that is used here.
	aliases map[string]string
	// hadoopKey returns the name in Hadoop's configuration of a setting that the launcher copies there, or else "".
	hadoopKey func(key string) string
}

// fixedSetting may be repeated in conf, but not changed.
type fixedSetting struct{ key, value, reason string }

var frameworks = map[Framework]*framework{Spark: &spark, Flink: &flink, MapReduce: &mapReduce}
