package api

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// This file makes what was saved on Windows fit for a shell, which takes a carriage return
// or a byte-order mark for part of a word.

const shellNames = `(?:a|ba|da|k|z)?sh`

// maxScannedBytes bounds how much of a launch's command and scripts is searched for what they run.
// The server does that for every submission, at about a megabyte a second.
const maxScannedBytes = 128 << 10

var (
	// windowsLineEnd also matches what is left of one whose \n has been cut off.
	windowsLineEnd = regexp.MustCompile(`\r+(\n|\z)`)
	// byteOrderMark also matches where one file has been appended to another.
	byteOrderMark = regexp.MustCompile("(?m)^\ufeff+")

	shellProgram   = regexp.MustCompile(`(?:^|/)` + shellNames + `$`)
	shellExtension = regexp.MustCompile(`\.` + shellNames + `$`)
)

// UnixText returns text with \n for every \r\n, and without byte-order marks.
// A carriage return within a line stays.
func UnixText(text string) string {
	if isUnixText(text) {
		return text
	}
	return byteOrderMark.ReplaceAllString(windowsLineEnd.ReplaceAllString(text, "$1"), "")
}

func isUnixText(text string) bool {
	return !strings.Contains(text, "\r") && !strings.Contains(text, "\ufeff")
}

// IsShell reports whether a program, given by its name or path, is sh, bash or one of their kind.
func IsShell(program string) bool { return shellProgram.MatchString(program) }

// WithUnixScripts returns l with its command and its [Launch.ShellScripts] as [UnixText]. All else is unchanged.
func (l Launch) WithUnixScripts() Launch {
	l.Commands.Command = UnixText(l.Commands.Command)
	if !slices.ContainsFunc(slices.Collect(maps.Values(l.Files)), func(text string) bool { return !isUnixText(text) }) {
		return l
	}
	l.Files = maps.Clone(l.Files)
	for _, name := range l.ShellScripts() {
		l.Files[name] = UnixText(l.Files[name])
	}
	return l
}

// ShellScripts returns the sorted names of the files that a shell reads.
//
// A file's #! line decides. A file without one is a shell script if its name ends like run.sh,
// or if the command or another script runs it by name: as a program ("./run"), with "." or "source",
// or as the script of a shell ("timeout 9 bash -e run", "sh <run").
// Only the first 128 KiB of the command and the scripts together are searched for such names.
func (l Launch) ShellScripts() []string {
	remaining := maxScannedBytes
	scan := func(script string) []string {
		script = script[:min(len(script), remaining)]
		remaining -= len(script)
		return pathsRunBy(script)
	}
	candidates := scan(l.Commands.Command)
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		if interpreterOf(l.Files[name]) != "" || shellExtension.MatchString(name) {
			candidates = append(candidates, name)
		}
	}
	var scripts []string
	unseen := maps.Clone(l.Files)
	for i := 0; i < len(candidates); i++ {
		name := candidates[i]
		text, ok := unseen[name]
		delete(unseen, name)
		if line := interpreterOf(text); ok && (line == "" || slices.ContainsFunc(strings.Fields(line), IsShell)) {
			scripts = append(scripts, name)
			candidates = append(candidates, scan(text)...)
		}
	}
	slices.Sort(scripts)
	return scripts
}

// interpreterOf returns what follows the #! of a file, and "" if it has no such line.
func interpreterOf(text string) string {
	const longest = 256 // that Linux reads
	line, _, _ := strings.Cut(text[:min(len(text), longest)], "\n")
	if interpreter, ok := strings.CutPrefix(UnixText(line), "#!"); ok {
		return interpreter
	}
	return ""
}
