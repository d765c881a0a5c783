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
	// defaultDeleteTimeout limits the wait of a destroy, on top of the grace period.
	defaultDeleteTimeout = 10 * time.Minute
	// overdueAfter is how long a server may stay out of contact once the job must have ended.
	overdueAfter = time.Hour
	// maxSilence is how long it may in any case. A revoked token would otherwise hold the apply for ever.
	maxSilence = 24 * time.Hour
)

// waitLimit returns the limit that the timeouts block sets for an operation, or the zero value.
func (m *resourceModel) waitLimit(operation string) waitLimit {
	if v, ok := m.Timeouts.Attributes()[operation].(tfutil.Duration); ok && tfutil.IsSet(v) {
		return waitLimit{attribute: operation, length: v.Parsed()}
	}
	return waitLimit{}
}

// deleteLimit returns the limit of a destroy, and of the wait that follows any kill.
func (m *resourceModel) deleteLimit() waitLimit {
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
	switch silence := time.Since(lastContact); {
	case l.attribute != "" || silence < overdueAfter:
		return false
	case last.ID == "" || silence >= maxSilence:
		return true
	}
	end, limited := last.Timeouts.End()
	return limited && time.Since(end) >= overdueAfter
}
