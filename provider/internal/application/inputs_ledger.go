package application

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// outputLedger is what one plan has done so far to the applications whose output other jobs may take.
type outputLedger struct {
	mu      sync.Mutex
	edited  map[string]*editedJob // by id
	submits bool                  // the plan has a new application
}

// editedJob is an application that the plan changes in place.
type editedJob struct {
	id, jobTag string

	once   sync.Once
	stdout []types.String // of each container; null if it is gone
}

func (l *outputLedger) noteEdit(prior *resourceModel) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.edited == nil {
		l.edited = map[string]*editedJob{}
	}
	id := prior.ID.ValueString()
	l.edited[id] = &editedJob{id: id, jobTag: prior.jobTag()}
}

// noteSubmission also takes back an edit of the same job: for -replace, Terraform plans an update first.
func (l *outputLedger) noteSubmission(plan *resourceModel) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.submits = true
	if len(l.edited) > 0 {
		tag := plan.jobTag()
		maps.DeleteFunc(l.edited, func(_ string, job *editedJob) bool { return job.jobTag == tag })
	}
}

// isDeferred reports whether an input that had this value came from the stdout of an edited job.
// A likeness, or an output that is gone, is enough only while no new application could be the source.
func (l *outputLedger) isDeferred(ctx context.Context, c *conn.Connection, value string) bool {
	l.mu.Lock()
	jobs, submits := slices.Collect(maps.Values(l.edited)), l.submits
	l.mu.Unlock()
	value = strings.TrimSpace(value)
	isSource := func(stdout types.String) bool {
		if stdout.IsNull() {
			return !submits
		}
		output := strings.TrimSpace(stdout.ValueString())
		if output == "" || value == "" {
			return !submits && output == value
		}
		return output == value || !submits && (strings.Contains(value, output) || strings.Contains(output, value))
	}
	return slices.ContainsFunc(jobs, func(job *editedJob) bool { return slices.ContainsFunc(job.outputs(ctx, c), isSource) })
}

// outputs reads what yarn_application_logs would. A job whose logs the caller may not read has none.
func (j *editedJob) outputs(ctx context.Context, c *conn.Connection) []types.String {
	j.once.Do(func() {
		logs := logsModel{ApplicationID: j.id}
		switch err := logs.read(ctx, c); {
		case err == nil:
			for _, ctr := range logs.Containers {
				j.stdout = append(j.stdout, ctr.Stdout)
			}
		case api.CodeOf(err) == api.CodeNotFound:
			j.stdout = []types.String{types.StringNull()}
		}
	})
	return j.stdout
}
