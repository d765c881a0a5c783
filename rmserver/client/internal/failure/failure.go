// Package failure finds out why a Spark, Flink or MapReduce job failed, from its diagnostics
// and its master's logs, and says so in few lines.
package failure

import (
	"regexp"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	flinkLog     = "jobmanager.log"
	mapReduceLog = "syslog"

	// scriptFailed is in Spark's log, and in the diagnostics too once the script has a SparkContext.
	scriptFailed = "User application exited with"
)

// clue is a place where a framework leaves the cause of a failure.
type clue struct {
	file string
	// inDiagnostics has the diagnostics searched, and the file only named for the rest.
	inDiagnostics bool
	// ofScript marks the output of a Spark job's script, which is a cause only if the script has failed.
	ofScript bool
	// summarize returns "" if the text does not have the cause.
	summarize func(text string) string
}

var (
	userClassThrew = javaAfter(`User class threw exception: ?`)
	// jvmDidNotStart finds what the java command prints when it lacks the main class, or refuses an option.
	jvmDidNotStart = javaFrom(`(?m)^(Error: (?:Could not find or load|Unable to initialize) main class|Unrecognized (?:VM )?option|Invalid \w+ heap size)`)
	failedTask     = regexp.MustCompile(`Task failed task_(\w+)`)
	// quotation is where diagnostics go on with a stack trace, a process tree, the end of a log or the exit code again.
	quotation = regexp.MustCompile(`\n(?:\tat |Dump of the process-tree|.*Error file: |Failing this attempt.*Exception from container-launch)`)
)

// cluesOf returns the clues of an application's framework, the most telling first.
func cluesOf(app api.App) []clue {
	switch app.Framework() {
	case api.TypeSpark:
		return []clue{
			{file: api.Stderr, inDiagnostics: true, summarize: userClassThrew},
			{file: api.Stdout, ofScript: true, summarize: summarizePython},
			{file: api.Stderr, summarize: userClassThrew},
			{file: api.Stdout, ofScript: true, summarize: lastLines}, // a syntax error, or the message of sys.exit
			{file: api.Stderr, summarize: javaAfter(`Uncaught exception: ?|Exception in thread "main" `)},
			{file: api.Stderr, summarize: jvmDidNotStart},
		}
	case api.TypeFlink:
		return []clue{
			{file: flinkLog, summarize: javaAfter(`Application (?:FAILED|failed unexpectedly): ?`)},
			{file: flinkLog, summarize: javaAfter(`reached terminal state FAILED\.`)},
			{file: flinkLog, summarize: javaAfter(`(?:Could not (?:start cluster entrypoint|create application program)|Fatal error occurred).*`)},
			{file: "jobmanager.err", summarize: javaAfter(`Exception in thread "main" `)},
			{file: "jobmanager.err", summarize: jvmDidNotStart},
		}
	case api.TypeMapReduce:
		if task := failedTask.FindStringSubmatch(app.Diagnostics); task != nil {
			// An attempt's later reports say only that its container was stopped.
			report := `Diagnostics report from attempt_` + task[1] + `_\d+: `
			return []clue{
				{file: mapReduceLog, summarize: javaAfter(report + `Error: `)},
				{file: mapReduceLog, summarize: javaFrom(report + `(.*(?:launch failed|running .*beyond|Timed out|container-launch))`)},
			}
		}
		return []clue{
			{file: mapReduceLog, inDiagnostics: true, summarize: javaAfter(`Job (?:init|setup|commit) failed ?: `)},
			{file: mapReduceLog, summarize: javaAfter(`Error starting MRAppMaster`)},
			{file: api.Stderr, summarize: javaAfter(`Exception in thread "main" `)},
			{file: api.Stderr, summarize: jvmDidNotStart},
		}
	}
	return nil
}

// Explain does the work of Client.Failure. readLog returns the end of one of the master's logs.
func Explain(app api.App, readLog func(name string) (string, error)) (api.Failure, error) {
	clues := cluesOf(app)
	isPlainCommand := app.ExitCode != nil && !app.ExitCodeOfMaster
	if len(clues) == 0 || app.FinalStatus != api.StatusFailed || isPlainCommand {
		return api.Failure{Diagnostics: app.Diagnostics}, nil
	}
	logs := masterLogs{read: readLog, texts: map[string]string{}}
	for _, c := range clues {
		if c.ofScript && !strings.Contains(app.Diagnostics, scriptFailed) && !strings.Contains(logs.text(api.Stderr), scriptFailed) {
			continue
		}
		text := app.Diagnostics
		if !c.inDiagnostics {
			text = logs.text(c.file)
		}
		if exception := c.summarize(text); exception != "" {
			return api.Failure{Exception: exception, File: c.file, Diagnostics: withoutQuotations(app.Diagnostics)}, nil
		}
	}
	return api.Failure{File: clues[0].file, Diagnostics: app.Diagnostics}, logs.err
}

// masterLogs reads each log once, and none after an error.
type masterLogs struct {
	read  func(name string) (string, error)
	texts map[string]string
	err   error
}

func (l *masterLogs) text(name string) string {
	if _, known := l.texts[name]; !known && l.err == nil {
		l.texts[name], l.err = l.read(name)
		if api.IsNoSuchLogFile(l.err) {
			l.err = nil
		}
	}
	return l.texts[name]
}

func withoutQuotations(diagnostics string) string {
	if at := quotation.FindStringIndex(diagnostics); at != nil {
		diagnostics = diagnostics[:at[0]]
	}
	return strings.Join(shorten(strings.Split(diagnostics, "\n")), "\n")
}
