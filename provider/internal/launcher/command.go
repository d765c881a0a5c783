package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"
)

// Command runs a launcher once. It is for exec, never for a shell.
type Command struct {
	Path string
	// Args do not start with the program's name.
	Args []string
	// Env is the whole environment.
	Env []string
	// StagingDir is the local directory from which the job reads its files, if it was chosen here, and else "".
	// The launcher creates it. Give it to [RemoveStagingDir] when the job has ended.
	StagingDir string

	access  Access
	tempDir string
}

// Close removes the files that only the launcher needed. Call it when that has ended.
func (c Command) Close() error { return errors.Join(c.access.Close(), os.RemoveAll(c.tempDir)) }

// ConfDir returns the directory of Hadoop's configuration that the launcher is given.
func (c Command) ConfDir() string { return c.access.ConfDir }

// TempDirs returns the directories that Close removes.
func (c Command) TempDirs() []string {
	return slices.DeleteFunc([]string{c.access.privateDir, c.tempDir}, func(dir string) bool { return dir == "" })
}

// draft is what a framework builds a command from.
type draft struct {
	*Command
	job       Job
	settings  settings
	defaults  settings
	installed installation
	homes     Homes
	// ownFS is the default file system that the job, the framework's defaults or the site's configuration name, or "".
	ownFS string
}

// Prepare returns the command that submits the job, with the launch tag beside its own. It starts no JVM.
// An error that one attribute causes is an [*api.Error], as from [Job.Validate].
func (l *Launchers) Prepare(ctx context.Context, job Job, launchTag string) (Command, error) {
	if err := cmp.Or(job.Validate(), job.ValidateFiles()); err != nil {
		return Command{}, err
	}
	installed, err := l.find(job.Framework)
	if err != nil {
		return Command{}, err
	}
	access, err := l.cluster.Access(ctx, job.Submission)
	if err != nil {
		return Command{}, err
	}
	command := Command{Path: installed.launcher, Env: slices.Concat(access.Env, installed.env), access: access}
	d := draft{Command: &command, job: job, installed: installed, homes: l.homes}
	if err := frameworks[job.Framework].build(ctx, d, launchTag); err != nil {
		return Command{}, errors.Join(err, command.Close())
	}
	return command, nil
}

func (f *framework) build(ctx context.Context, d draft, launchTag string) (err error) {
	d.settings = f.keys.settingsOf(d.job)
	d.defaults, err = f.defaults(d.installed, d.access)
	if err != nil {
		return fmt.Errorf("cannot read %s's default settings: %w", f.title, err)
	}
	if err := f.keys.checkCluster(d.defaults, d.access); err != nil {
		return fmt.Errorf("%s's default settings %w", f.title, err)
	}
	tags := mergeTags(d.job.Submission.Tags.Tag, d.setting(f.keys.tags))
	if err := checkTags("tags", tags); err != nil {
		return err
	}
	d.settings[f.keys.tags] = strings.Join(append(tags, launchTag), ",")

	if err := f.chooseStaging(d, launchTag); err != nil {
		return err
	}
	d.useUTF8()
	f.keys.useUTF8InContainers(d)
	if err := d.useTempDir(f.javaOptions); err != nil {
		return err
	}
	return f.command(ctx, d)
}

// setting returns the value that the launcher would use.
func (d draft) setting(key string) string {
	if value, isSet := d.settings[key]; isSet {
		return value
	}
	return strings.TrimSpace(d.defaults[key])
}

// useTempDir gives the JVM a directory that Close removes, since a launcher that is killed leaves its temporary files.
func (c *Command) useTempDir(javaOptions string) (err error) {
	c.tempDir, err = os.MkdirTemp("", "yarnform-launcher-")
	if err != nil {
		return err
	}
	if strings.ContainsFunc(c.tempDir, unicode.IsSpace) {
		return nil // the launchers split their options at spaces
	}
	// The user's own options come last, and win.
	c.setenv(javaOptions, strings.TrimSpace("-Djava.io.tmpdir="+c.tempDir+" "+c.getenv(javaOptions)))
	return nil
}

func (c *Command) getenv(name string) string { return getenv(c.Env, name) }

func getenv(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

func (c *Command) setenv(name, value string) {
	c.Env = slices.DeleteFunc(c.Env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	c.Env = append(c.Env, name+"="+value)
}
