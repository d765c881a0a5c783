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

// arrives returns a file with CRLF, named f, as it arrives under a command.
func arrives(command string) string {
	launch := api.Launch{Commands: api.Commands{Command: command}, Files: api.Entries{"f": "true\r\n"}}
	return launch.WithUnixScripts().Files["f"]
}

func TestFileThatIsRunByNameIsAScript(t *testing.T) {
	for _, command := range []string{
		"bash -euo pipefail f", "bash --norc +x -O extglob -- f", "sh 2>&1 >out f", "sh \\\n  f", "'/bin/sh' 'f'",
		"if sh f; then :; fi", "while ! ./f; do :; done", "true || { . ./f; }", "(cd . && ./f)", "true\n./f",
		"main() { sh f; }", "case $1 in a) sh f;; esac", "# it's first\nsh f", "echo $((1<<2))\nsh f",
		"timeout 9 sh f", "timeout -k 1.5s -s INT $LIMIT ./f", "env A=1 bash f", "A='1 2' sh f", "nice -n 5 sh f",
		"/usr/bin/env -u A nohup sh f &", "sudo -u ada bash f",
		`sh "$PWD/f"`, `"${PWD}"/f`, "sh $(pwd)/f",
		"sh < f", "bash -s a b <f", "cat f | sh", "cat a f |\n  bash -e -",
		`bash -c "source f"`, `sh -ec 'cd .; bash -c ". \"$PWD/f\""'`, "bash <<'EOF'\n. ./f\nEOF", "bash <<<'. f'",
		`eval "$(cat f)"`, `bash -c "$(<f)"`, `x="$(sh f)"`, "echo `sh f`", "x=$(sh f $(date))",
		"cat <<-EOF\n\tit's\n\tEOF\nsh f",
	} {
		if got := arrives(command); got != "true\n" {
			t.Errorf("under %q, the script is %q", command, got)
		}
	}
}

func TestFileOfDataArrivesUnchanged(t *testing.T) {
	for _, command := range []string{
		"sh run.sh f", "bash -euo pipefail run.sh ./f", "./run ./f", ". ./vars f", "python3 job.py f", "python3 f", "f",
		"sh run.sh < f", "cat f | sh run.sh", "cat f | sh -c wc", "sh -c 'wc < f'", "sh -c wc <f", `sh -c 'cat "$0"' f`,
		"sh -s f <run", "sh 3<f", "sh >f", "cat f || sh", "cat f; sh", "awk -f gen f | sh", "xargs sh <f", "bash <(gen f)",
		"grep sh f", "timeout 9 grep -c bash f", "timeout 9 $GREP sh f", "env A=sh cat ./f", "find . f", "time -o ./f true",
		"echo 'a; sh f'", `echo "a; ./f"`, "echo '$(sh f)'", "true # ; sh f", "echo 'open; sh f",
		"A=./f", "a=(\n./f\n)", "<./f wc", "wc 2>&1 ./f", "cp $(dirname $(pwd)) ./f", "cp $(pwd) ./f", "diff <(sort a) ./f",
		"for x in ./f; do wc $x; done", "case $1 in\n./f) :;; esac", "cat <<EOF >list\n./f\nsh f\nEOF",
		"sh run.sh <<EOF\n./f\nEOF", `echo "$(cat f)"`, `eval "x=$(cat f)"`, `sh run.sh "$(cat f)"`,
		"for s in f; do sh $s; done", // only the shell can know
		strings.Repeat("eval ", 1009) + "cat f", strings.Repeat("$(", 1009) + "cat f",
	} {
		if got := arrives(command); got != "true\r\n" {
			t.Errorf("under %q, the data is %q", command, got)
		}
	}
}
