package node

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

const scriptName = ".yarn-launch.sh"

var (
	shellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// variableReference matches $NAME and the start of ${NAME}.
	variableReference = regexp.MustCompile(`\$\{?(\w+)`)
)

// launchScript starts a command as a NodeManager does. The command and the values stand between
// double quotes, so a shell expands them. Then a second shell runs the command.
type launchScript struct {
	shell     string
	preamble  string
	variables map[string]string // each with a [shellName]
	command   string
}

// addTo makes the script the command of l.
func (s launchScript) addTo(l *executor.Launch) {
	var text strings.Builder
	// The script may change PATH, so it looks for the second shell first.
	fmt.Fprintf(&text, "set -e\nyarn_shell=$(command -v %s)\n%s\n", s.shell, s.preamble)
	for _, name := range inDependencyOrder(s.variables) {
		fmt.Fprintf(&text, "export %s=\"%s\"\n", name, s.variables[name])
	}
	fmt.Fprintf(&text, "exec \"$yarn_shell\" -c \"%s\"\n", s.command)
	addPrivateFile(l, scriptName, []byte(text.String()))
	l.Command = "exec " + s.shell + " " + scriptName
}

// inDependencyOrder returns the names, each after those that its value refers to. A cycle is cut where it closes.
func inDependencyOrder(variables map[string]string) (ordered []string) {
	unvisited := maps.Clone(variables)
	var visit func(name string)
	visit = func(name string) {
		value, ok := unvisited[name]
		if !ok {
			return
		}
		delete(unvisited, name)
		for _, reference := range variableReference.FindAllStringSubmatch(value, -1) {
			visit(reference[1])
		}
		ordered = append(ordered, name)
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		visit(name)
	}
	return ordered
}

func addPrivateFile(l *executor.Launch, name string, data []byte) {
	if l.PrivateFiles == nil {
		l.PrivateFiles = map[string][]byte{}
	}
	l.PrivateFiles[name] = data
}
