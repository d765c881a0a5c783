package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// timeoutFlags are the timeouts that a job has from its submission.
type timeoutFlags struct{ lifetime, queueTime, runTime time.Duration }

func (f *timeoutFlags) register(cmd *cobra.Command) {
	durationVar(cmd, &f.lifetime, "lifetime", 0, "end the job this long after its submission, such as 2m (default: the queue's)")
	durationVar(cmd, &f.queueTime, "queue-timeout", 0, "end the job if it waits this long for its first container")
	durationVar(cmd, &f.runTime, "run-timeout", 0, "end the job this long after its first process starts")
}

func (f *timeoutFlags) settings() (settings api.TimeoutSettings) {
	for _, timeout := range []struct {
		typ   api.TimeoutType
		total time.Duration
	}{{api.Lifetime, f.lifetime}, {api.QueueTime, f.queueTime}, {api.RunTime, f.runTime}} {
		if timeout.total > 0 {
			settings.Timeout = append(settings.Timeout, api.TimeoutSetting{Type: timeout.typ, TotalSeconds: new(timeout.total.Seconds())})
		}
	}
	return settings
}
