package cluster

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// FailAttempt ends an ApplicationMaster's attempt at a user's request, as if the AM had failed.
// It reports false if the attempt had ended before.
func FailAttempt(id api.AttemptID, user string) Command[bool] {
	return func(c *Cluster, now int64) (bool, error) {
		a := c.apps[id.App]
		if a == nil || id != a.attemptID() || a.attempt().Outcome != nil {
			return false, nil
		}
		if !a.spec.Master {
			return false, refusal.Errorf(api.CodeUnsupported, refusal.None,
				"%v is a plain command, and has no ApplicationMaster to start again; kill the application", id.App)
		}
		c.failAttempt(now, now, a, failure(api.EndFailed, "The attempt was failed by user %s.", user))
		c.advance(now, a)
		return true, nil
	}
}
