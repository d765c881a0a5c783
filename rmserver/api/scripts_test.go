package api_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestUnixTextChangesOnlyLineEndsAndMarks(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\nb\r\n":                 "a\nb\n",
		"\ufeffa\r\r\n\r\nb\n":       "a\n\nb\n",
		"\ufeffa\r\n\ufeffb\r":       "a\nb",
		"tr -d '\r' <a; echo \ufeff": "tr -d '\r' <a; echo \ufeff",
		"a \t\n$1\r\n":               "a \t\n$1\n",
	} {
		if got := api.UnixText(text); got != want || api.UnixText(got) != got {
			t.Errorf("%q became %q, want %q for good", text, got, want)
		}
	}
}

func TestOnlyShellScriptsLoseTheirWindowsLineEnds(t *testing.T) {
	clean := api.Entries{
		"a.sh": "true\n", "lib/b.bash": "true\n", "by-line": "#!/usr/bin/env -S bash -e\n", "busybox": "#! /bin/sh\n",
		"run": "true\n", "outer": "cd .\n  . ./conf/vars\n. ./outer\n", "conf/vars": "A=1\n",
		"data.csv": "a,b\n", "job.py": "#!/usr/bin/python3\n", "python.sh": "#!/usr/bin/python3\n", "job.fish": "", "rush": "",
	}
	always := []string{"a.sh", "lib/b.bash", "by-line", "busybox"}
	for command, run := range map[string][]string{
		"true":                                   nil,
		"./run":                                  {"run"},
		"'sh' run 1":                             {"run"},
		"cd . && exec ./run data.csv":            {"run"},
		"true\n/bin/bash -eu \"./run\" data.csv": {"run"},
		"x=$(source run); ./job.py":              {"run"},
		"sh outer <data.csv":                     {"outer", "conf/vars"},
		"cat \\\n  ./data.csv run; push run":     nil,
		"sh -c 'cat data.csv'; cp run . ; f=(./data.csv); python3 -c 'open(\"./data.csv\")'": nil,
	} {
		windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
		saved := api.Launch{Commands: api.Commands{Command: windows(command)}, Files: api.Entries{}}
		for name, text := range clean {
			saved.Files[name] = windows(text)
		}
		before := maps.Clone(saved.Files)

		got := saved.WithUnixScripts()
		if got.Commands.Command != command || !maps.Equal(saved.Files, before) {
			t.Errorf("%q became %q, or its files were changed in place", command, got.Commands.Command)
		}
		for name, want := range before {
			if slices.Contains(always, name) || slices.Contains(run, name) {
				want = clean[name]
			}
			if got.Files[name] != want {
				t.Errorf("under %q, %s is %q, want %q", command, name, got.Files[name], want)
			}
		}
	}
}
