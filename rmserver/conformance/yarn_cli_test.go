//go:build all

package conformance

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

//go:embed testdata/YarnShell.java
var yarnShellSource string

type yarnCommand struct {
	line string
	// await is a text that the masked output gets in time. Until then, retry is run after each try.
	await, retry string
	exit         string // 0 by default
	since        string // the first release that has the command
}

// yarnCommands are run in order. A word in capitals is one of [yarnShell.ids].
var yarnCommands = []yarnCommand{
	{line: "applicationattempt -list APP", await: "ATTEMPT1 LAUNCHED"},
	{line: "container -list ATTEMPT1", await: "MASTER1"},
	{line: "application -list -appTypes shell -appTags yarn-shell"},
	{line: "application -list -appStates RUNNING,FINISHED -appTags yarn-shell"},
	{line: "application -status APP"},
	{line: "applicationattempt -status ATTEMPT1"},
	{line: "container -status MASTER1"},

	// The containers of earlier tests must have ended.
	{line: "node -list", await: "RUNNING ADDRESS 1\n"},
	{line: "node -list -all -showDetails"},
	{line: "node -list -states LOST,UNHEALTHY"},
	{line: "node -status NODE"},
	{line: "queue -status default"},
	{line: "queue -status root.other"},
	{line: "queue -status root"},
	{line: "queue -list all", since: "3.4"},
	{line: "queue -list root", since: "3.4"},
	{line: "top -rows 20 -cols 200"},
	{line: "top -rows 20 -cols 200 -queues other -users ana,ben -types shell"},

	{line: "application -appId APP -updateLifetime 4321"},
	{line: "application -appId APP -updatePriority 3"},
	{line: "application -appId APP -updatePriority 11"},
	{line: "application -appId APP -changeQueue other"},
	{line: "application -appId APP -changeQueue none", exit: "YarnException"},
	{line: "application -status APP"},

	{line: "applicationattempt -fail ATTEMPT1"},
	// Hadoop fails the attempt after it has replied. Until then, it lists that attempt's containers for either id.
	{line: "applicationattempt -list APP", await: "ATTEMPT2 LAUNCHED"},
	{line: "container -list ATTEMPT2", await: "MASTER2"},
	{line: "container -signal MASTER2 FORCEFUL_SHUTDOWN"},
	// Hadoop drops a signal for a process that has yet to start.
	{line: "application -list -appStates FAILED -appTags yarn-shell", await: "monthly", retry: "container -signal MASTER2 FORCEFUL_SHUTDOWN"},

	{line: "submit"},
	{line: "applicationattempt -list APP", await: "ATTEMPT1 LAUNCHED"},
	{line: "container -list ATTEMPT1", await: "MASTER1"},
	{line: "application -kill APP"},
	{line: "application -kill APP"},
	{line: "application -status APP"},
	{line: "container -list ATTEMPT1", await: "containers :0"},

	{line: "application -status application_1_0001", exit: "-1"},
	{line: "application -kill application_1_0001", exit: "-1"},
	{line: "applicationattempt -status appattempt_1_0001_000001", exit: "-1"},
	{line: "applicationattempt -status ATTEMPT2", exit: "-1"},
	{line: "container -status MASTER2", exit: "-1"},
	{line: "node -status nowhere:1"},
	{line: "queue -status none", exit: "-1"},
}

// The CLI of each release is run against that release, and against rmserver.
func TestHadoopsCLIPrintsTheSameOnRmserver(t *testing.T) {
	for _, version := range hadoop.Versions {
		t.Run(version, func(t *testing.T) {
			h := sharedHadoop(t, version)
			env := result(clientOf(t, sharedRmserver(t).URL, "ana").HadoopEnv(t.Context(), api.HadoopCredentialRequest{}))(t)
			t.Cleanup(func() { _ = env.Close() })
			theirs := startYarnShell(t, h, map[string]string{"HADOOP_CONF_DIR": h.ConfDir, "HADOOP_USER_NAME": "ana"})
			ours := startYarnShell(t, h, env.Variables)
			for _, shell := range []*yarnShell{theirs, ours} {
				shell.run("submit")
				shell.ids["NODE"] = hostPort.FindString(shell.run("node -list"))
			}
			for _, command := range yarnCommands {
				if version < command.since {
					continue
				}
				want, got := theirs.await(command), ours.await(command)
				if got != want || !strings.HasSuffix(got, "exit "+cmp.Or(command.exit, "0")) {
					t.Errorf("yarn %s printed on rmserver\n%s\nand on Hadoop\n%s", command.line, got, want)
				}
			}
		})
	}
}

// yarnShell is a running YarnShell.java.
type yarnShell struct {
	t        *testing.T
	commands io.Writer
	output   *bufio.Scanner
	// ids has the node, and the application that was last submitted, with two attempts and their masters.
	ids    map[string]string
	latest string // the output that was last awaited
}

// startYarnShell runs the jars of h with the configuration that env names.
func startYarnShell(t *testing.T, h *hadoop.Cluster, env map[string]string) *yarnShell {
	t.Helper()
	args := result(h.Program(t.Context(), "YarnShell", yarnShellSource))(t)
	classPath := &args[len(args)-2]
	*classPath = strings.Replace(*classPath, h.ConfDir, env["HADOOP_CONF_DIR"], 1)

	cmd := h.Command(t.Context(), args[0], args[1:]...)
	cmd.Env = append(cmd.Env, "TERM=dumb", "TZ=Asia/Kolkata")
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	log := result(os.Create(filepath.Join(t.TempDir(), "stderr")))(t)
	cmd.Stderr = log
	shell := &yarnShell{
		t: t, commands: result(cmd.StdinPipe())(t), output: bufio.NewScanner(result(cmd.StdoutPipe())(t)), ids: map[string]string{},
	}
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // the test's context has killed it
		check(t, log.Close())
		if t.Failed() {
			t.Logf("the CLI with %s last printed\n%s\nand logged\n%s", env["HADOOP_CONF_DIR"], shell.latest, result(os.ReadFile(log.Name()))(t))
		}
	})
	return shell
}

// run returns the output of a command, which ends with how it exited.
func (s *yarnShell) run(line string) string {
	s.t.Helper()
	words := strings.Fields(line)
	for i, word := range words {
		words[i] = cmp.Or(s.ids[word], word)
	}
	result(fmt.Fprintln(s.commands, strings.Join(words, " ")))(s.t)

	var lines []string
	for len(lines) == 0 || !strings.HasPrefix(lines[len(lines)-1], "exit ") {
		if !s.output.Scan() {
			s.t.Fatalf("the CLI ended in %q, after it printed %q", line, lines)
		}
		lines = append(lines, s.output.Text())
	}
	if line == "submit" {
		s.setApplication(result(api.ParseAppID(lines[0]))(s.t))
	}
	return strings.Join(lines, "\n")
}

func (s *yarnShell) setApplication(id api.AppID) {
	s.ids["APP"] = id.String()
	for _, n := range []int{1, 2} {
		attempt := api.AttemptID{App: id, Seq: n}
		s.ids[fmt.Sprint("ATTEMPT", n)] = attempt.String()
		s.ids[fmt.Sprint("MASTER", n)] = api.ContainerID{Attempt: attempt, Seq: 1}.String()
	}
}

// await repeats a command until its masked output has the text, and returns that.
func (s *yarnShell) await(command yarnCommand) (output string) {
	s.t.Helper()
	rig.Eventually(s.t, fmt.Sprintf("yarn %s prints %q", command.line, command.await), func() bool {
		output = s.mask(s.run(command.line))
		s.latest = output
		done := strings.Contains(output, command.await)
		if !done && command.retry != "" {
			s.run(command.retry)
		}
		return done
	})
	return output
}

// mask returns an output without what varies.
func (s *yarnShell) mask(output string) string {
	for name, id := range s.ids {
		if name != "NODE" { // it is masked as an address, since rmserver's nodes have one port for everything
			output = strings.ReplaceAll(output, id, name)
		}
	}
	for _, mask := range yarnMasks {
		output = mask.pattern.ReplaceAllString(output, mask.with)
	}
	return output
}

var hostPort = regexp.MustCompile(`(localhost|127\.0\.0\.1):\d+`)

// yarnMasks hide, in order, what varies between two runs, and what rmserver is meant to print differently.
var yarnMasks = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\x1b\[\d*[a-zA-Z]`), ""},
	{regexp.MustCompile(`[ \t]+`), " "},
	{regexp.MustCompile(`https?://\S+`), "URL"},
	{hostPort, "ADDRESS"},
	{regexp.MustCompile(`\b\d{13}\b|\d{4}-\d\d-\d\dT[\d:.]+\+\d{4}|\w{3} \w{3} \d\d [\d:]{8} \+0530 \d{4}`), "TIME"},
	{regexp.MustCompile(`(Last-Health-Update :|YARN top -) .*(IST|active users)`), "$1 TIME"},
	{regexp.MustCompile(`\d+( MB-seconds| vcore-seconds)`), "N$1"},
	{regexp.MustCompile(`(RemainingTime : \d)\d{3}seconds`), "${1}NNNseconds"},
	{regexp.MustCompile(`(0G 0G) \d+ \d+ (0.00) [\d:]+`), "$1 N N $2 TIME"},
	// Hadoop 3.3 gives an application's queue by its name, and not by its path.
	{regexp.MustCompile(`(ana|shell|Queue :) root\.`), "$1 "},
	// Hadoop lists queues in the order of their use, which other tests have changed.
	{regexp.MustCompile(`(\| other \|.*\n)(\| default \|.*\n)`), "$2$1"},
	// The shared Hadoop has run other tests' applications.
	{regexp.MustCompile(`(Queue\(s\) Applications:).*`), "$1"},
	// On rmserver, whatever has ended has made all its progress.
	{regexp.MustCompile(`FAILED \d+%`), "FAILED N%"},
	// rmserver has its own words for what has happened, and does not measure what a node uses.
	{regexp.MustCompile(`(Diagnostics :|Resource Utilization by \w+ :).*`), "$1"},
}
