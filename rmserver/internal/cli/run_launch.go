package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

// This file turns the arguments and the files of `rmserver run` into a launch.

var (
	safeShellWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	// scriptFlag is a shell's -c, alone or as in -ec.
	scriptFlag = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	// literals keeps a quoted word whole. The empty quotes hide its line ends from [api.UnixText].
	literals = strings.NewReplacer("'", `'\''`, "\r", "\r''", "\ufeff", "''\ufeff")
)

// shellCommand returns the command that gives a program exactly these arguments.
// Only a shell's script, as in sh -c SCRIPT, gets Unix line ends.
func shellCommand(args []string) (string, error) {
	words := make([]string, len(args))
	for i, arg := range args {
		if !utf8.ValidString(arg) {
			return "", fmt.Errorf("the argument %q is not UTF-8 text, and would not arrive unchanged; "+
				"encode it, for example with base64", arg)
		}
		if i > 0 && scriptFlag.MatchString(args[i-1]) && slices.ContainsFunc(args[:i], api.IsShell) {
			arg = api.UnixText(arg)
		}
		words[i] = shellQuote(arg)
	}
	words[0] = alwaysQuote(args[0]) // or A=1 would be an assignment, and "if" a keyword
	return strings.Join(words, " "), nil
}

// shellQuote quotes text, if needed, so that a shell reads it as one word.
func shellQuote(text string) string {
	if safeShellWord.MatchString(text) {
		return text
	}
	return alwaysQuote(text)
}

func alwaysQuote(text string) string { return "'" + literals.Replace(text) + "'" }

// addFiles adds files to a launch that has its command. A launch holds only UTF-8, so a shell script
// in UTF-16 is converted. Any other such file is refused, since it would not arrive unchanged.
func addFiles(launch *api.Launch, files []string) error {
	var converted []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if !utf8.Valid(text) {
			text = textfile.Decode(text)
			converted = append(converted, file)
		}
		name := nameInLaunch(file)
		if other, taken := launch.Files[name]; taken && other != string(text) {
			return fmt.Errorf("two files would be named %s; rename one", name)
		}
		launch.Files[name] = string(text)
	}
	for _, file := range converted {
		if name := nameInLaunch(file); !utf8.ValidString(launch.Files[name]) || !slices.Contains(launch.ShellScripts(), name) {
			return fmt.Errorf("%s is not UTF-8 text; encode it, for example with base64, or have the job fetch it", file)
		}
	}
	return nil
}

// nameInLaunch is a file's relative path if it is below the working directory, and otherwise its base name.
func nameInLaunch(file string) string {
	if filepath.IsLocal(file) {
		return filepath.ToSlash(filepath.Clean(file))
	}
	return filepath.Base(file)
}
