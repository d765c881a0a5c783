package application

import (
	"fmt"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// waitLimit says for how long a [wait] goes on.
//
// The zero value lasts as long as the job may. It sets no time of its own, because the server
// enforces the job's limits, which a queue may supply and anyone may extend meanwhile.
type waitLimit struct {
	// attribute is that of the timeouts block which sets the length, or "" for none.
	attribute string
	// length is 0 if it is unlimited.
	length time.Duration
}

const (
	// defaultDeleteTimeout limits the wait after a kill, on top of the grace period.
	defaultDeleteTimeout = 10 * time.Minute
	// overdueAfter is how long a server may stay out of contact once the job must have ended.
	overdueAfter = time.Hour
)

// waitLimit returns the limit of a "create", "update" or "delete".
func (m *resourceModel) waitLimit(operation string) waitLimit {
	if v, ok := m.Timeouts.Attributes()[operation].(tfutil.Duration); ok && tfutil.IsSet(v) {
		return waitLimit{attribute: operation, length: v.Parsed()}
	}
	return waitLimit{}
}

// killLimit returns the limit of the wait that follows a kill.
func (m *resourceModel) killLimit() waitLimit {
	if limit := m.waitLimit("delete"); limit.attribute != "" {
		return limit
	}
	return waitLimit{attribute: "delete", length: m.grace() + defaultDeleteTimeout}
}

func (l waitLimit) String() string {
	return fmt.Sprintf("%s, the limit of timeouts.%s", api.FormatDuration(l.length), l.attribute)
}

// isOverdue reports whether a wait without a length should give up on a server that has
// been out of contact since the report last. That is the zero value if none has come.
func (l waitLimit) isOverdue(last api.App, lastContact time.Time) bool {
	if l.attribute != "" || time.Since(lastContact) < overdueAfter {
		return false
	}
	end, limited := last.Timeouts.End()
	return last.ID == "" || limited && time.Since(end) >= overdueAfter
}
