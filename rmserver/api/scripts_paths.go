package api

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file finds the files that a script runs. It would rather miss a script than take data for one.

var (
	// prefixes are the words that run the command after them, each with its options that take a value other than a whole number.
	prefixes = map[string][]string{
		"if": nil, "then": nil, "elif": nil, "else": nil, "while": nil, "until": nil, "do": nil, "!": nil, "{": nil,
		"exec": {"-a"}, "command": nil, "time": {"-f", "-o"}, "env": {"-u", "-C"}, "timeout": {"-s", "-k"}, "sudo": {"-u", "-g"},
		"nice": nil, "ionice": nil, "nohup": nil, "setsid": nil, "stdbuf": nil, "busybox": nil,
	}
	assignment = regexp.MustCompile(`^\w+\+?=`)
	// prefixArgument is an option or a number.
	prefixArgument  = regexp.MustCompile(`^(?:-.*|\d+)$`)
	systemDirectory = regexp.MustCompile(`^(?:/usr)?/bin/`)
	// shellOptionWithValue is as in -euo pipefail.
	shellOptionWithValue = regexp.MustCompile(`^(?:[-+]\w*[oO]|--rcfile|--init-file)$`)
	workingDirectory     = regexp.MustCompile("^(?:\\$PWD|\\$\\{PWD\\}|\\$\\(pwd\\)|`pwd`)/")
	// fileContent is the text of a file, as in eval "$(cat run)".
	fileContent = regexp.MustCompile(`^\$\((?:cat +|< *)([^\s()]+)\)$`)
)

// pathSet holds the paths that scripts run, as far as they spell them out.
type pathSet map[string]bool

// pathsRunBy returns the paths that a script runs.
func pathsRunBy(script string) []string {
	const deepest = 4 // scripts within scripts, as in sh -c; bounds the work that a submission can cause
	paths := pathSet{}
	paths.addScript(UnixText(script), deepest)
	return slices.Collect(maps.Keys(paths))
}

func (s pathSet) add(words ...string) {
	for _, word := range words {
		s[path.Clean(workingDirectory.ReplaceAllString(word, ""))] = true
	}
}

func (s pathSet) addScript(script string, depth int) {
	if depth < 0 {
		return
	}
	for c := range commandsOf(script) {
		for _, inner := range append(c.substitutions, s.addCommand(c)) {
			s.addScript(inner, depth-1)
		}
	}
}

// addCommand adds the files that c runs, and returns the script that it runs from its own text, if any.
func (s pathSet) addCommand(c shellCommand) (script string) {
	program, args := programOf(c.words)
	switch content := fileContent.FindStringSubmatch(program); {
	case IsShell(program):
		return s.addShell(c, args)
	case program == "eval":
		return strings.Join(args, " ")
	case (program == "." || program == "source") && len(args) > 0:
		s.add(args[0])
	case content != nil:
		s.add(content[1])
	case strings.Contains(program, "/"):
		s.add(program)
	}
	return ""
}

// addShell is addCommand for a shell, which runs the text after -c, or else its first argument, or else its input.
func (s pathSet) addShell(c shellCommand, args []string) (script string) {
	var letters strings.Builder
	for len(args) > 0 && strings.IndexAny(args[0], "-+") == 0 {
		option := args[0]
		if !strings.HasPrefix(option, "--") {
			letters.WriteString(option)
		}
		args = afterOption(args, shellOptionWithValue.MatchString(option))
	}
	switch {
	case len(args) > 0 && strings.Contains(letters.String(), "c"):
		return args[0]
	case len(args) > 0 && !strings.Contains(letters.String(), "s"):
		s.add(args[0])
		return ""
	}
	s.add(c.inputFile)
	if program, files := programOf(c.pipedFrom); path.Base(program) == "cat" {
		s.add(files...)
	}
	return c.inputText
}

// programOf returns the program of a command and its arguments, without assignments and [prefixes].
func programOf(words []string) (program string, args []string) {
	var prefix string
	for len(words) > 0 {
		word := words[0]
		_, isPrefix := prefixes[systemDirectory.ReplaceAllString(word, "")]
		switch {
		case isPrefix:
			prefix, words = path.Base(word), words[1:]
		case assignment.MatchString(word):
			words = words[1:]
		case prefix == "timeout" && !strings.HasPrefix(word, "-"): // the duration, which may be a variable
			prefix, words = "", words[1:]
		case prefix != "" && prefixArgument.MatchString(word):
			words = afterOption(words, slices.Contains(prefixes[prefix], word))
		default:
			return word, words[1:]
		}
	}
	return "", nil
}

// afterOption returns args without the first, and without its value if it has one.
func afterOption(args []string, hasValue bool) []string {
	if hasValue && len(args) > 1 {
		return args[2:]
	}
	return args[1:]
}
