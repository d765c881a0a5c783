package cli

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// jobFlags describe a job, in the words of yarn_application.
type jobFlags struct {
	job                      api.Submission
	priority                 int32
	tags, environment, files []string
	timeouts                 timeoutFlags
}

func (f *jobFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.job.Queue, "queue", "", "the `queue` to run in (default: where the mappings say, or default)")
	flags.StringVar(&f.job.Name, "name", "", "the application's `name` (default: the command's)")
	f.timeouts.register(cmd)
	flags.Int64Var(&f.job.Size.MemoryMB, "memory-mb", 256, "the memory of each instance")
	flags.Int64Var(&f.job.Size.VCores, "vcores", 1, "the vcores of each instance")
	flags.IntVar(&f.job.Instances, "instances", 1, "how many copies to run; each finds its number in YARN_SHELL_ID")
	flags.Int32Var(&f.priority, "priority", 0, "the `priority`; higher goes first (default: the queue's)")
	flags.StringVar(&f.job.NodeLabel, "label", "", "run on the nodes with this `label`")
	flags.StringArrayVar(&f.tags, "tag", nil, "a `tag` to find the application by; may be repeated")
	flags.StringArrayVarP(&f.environment, "env", "e", nil,
		"a variable, as `NAME=VALUE`, or as NAME to pass on this shell's; may be repeated")
	flags.StringArrayVar(&f.files, "file", nil, "a text `file` to copy into the working directory; may be repeated")
	flags.BoolVar(&f.job.SubmitsApplications, "submits-applications", false,
		"let the job submit as you, by rmserver run or spark-submit; what it submits ends with it")
	completeFlag(cmd, "queue", queuePaths)
}

func (f *jobFlags) submission(cmd *cobra.Command, args []string) (api.Submission, error) {
	job := f.job
	if job.Instances < 1 {
		return job, fmt.Errorf("--instances %d would run nothing; give at least 1", job.Instances)
	}
	command, err := shellCommand(args)
	if err != nil {
		return job, err
	}
	job.Name = cmp.Or(job.Name, path.Base(args[0]))
	job.Tags.Tag = f.tags
	job.Launch = api.Launch{
		Commands:    api.Commands{Command: command},
		Environment: api.Entries{},
		Files:       api.Entries{},
	}
	if cmd.Flags().Changed("priority") {
		job.Priority = &f.priority
	}
	job.Timeouts = f.timeouts.settings()
	for _, entry := range f.environment {
		name, value, ok := strings.Cut(entry, "=")
		if !ok {
			value, ok = os.LookupEnv(name)
		}
		if !ok {
			return job, fmt.Errorf("--env %s is not set here; export it, or write %[1]s=VALUE", name)
		}
		job.Launch.Environment[name] = value
	}
	if err := addFiles(&job.Launch, f.files); err != nil {
		return job, fmt.Errorf("--file: %w", err)
	}
	return job, nil
}
