package transport

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// round is the replies of the endpoints to one attempt, in the order in which they were tried.
type round []reply

func (r round) last() reply { return r[len(r)-1] }

func (r round) have(verdicts ...verdict) bool {
	return slices.ContainsFunc(r, func(got reply) bool { return slices.Contains(verdicts, got.verdict) })
}

// showFailover reports whether a standby or a starting server has answered while the active server is missing.
func (r round) showFailover() bool {
	return r.have(standby, starting) || r.have(unavailable) && r.have(redirected, tokenRejected)
}

func (r round) allAskToWait() bool {
	return !slices.ContainsFunc(r, func(got reply) bool { return got.err != nil || got.Header.Get("Retry-After") == "" })
}

// explainRound says why no endpoint answered.
func (c *Conn) explainRound(replies round, waitedForFailover bool) error {
	var causes []string
	var busy error
	remedy := "check that the cluster has an active server, and that it is among the endpoints"
	if waitedForFailover {
		remedy += fmt.Sprintf("; to wait longer than %s, set failover_timeout or YARN_FAILOVER_TIMEOUT", c.limits.failoverTimeout)
	}
	for _, got := range replies {
		switch {
		case got.verdict == permanentFailure:
			return got.err
		case got.verdict == tokenRejected:
			e := c.refusal(got.Response, got.body)
			e.Message = fmt.Sprintf("%s refused the delegation token: %s; "+
				"it is incomplete, has expired or was cancelled, or that server is a standby", got.from, e.Message)
			return e
		case got.verdict == redirected && !c.endpoints.serve(got.active):
			causes = append(causes, fmt.Sprintf("%s is a standby for %s", got.from, Origin(got.active)))
			if !replies.have(unavailable) {
				remedy = "add that address to the endpoints, since no request goes to a host that is not listed"
			}
		case got.verdict == starting:
			causes = append(causes, got.from.String()+" is still starting")
		case got.verdict != unavailable:
			causes = append(causes, got.from.String()+" is a standby")
		case got.err != nil:
			causes = append(causes, fmt.Sprintf("no answer from %s: %v", got.from, got.err))
		default:
			busy = c.refusal(got.Response, got.body)
			causes = append(causes, busy.Error())
		}
	}
	switch {
	case replies.have(standby, starting, redirected):
		return &api.Error{
			Code: api.CodeUnavailable, Status: http.StatusServiceUnavailable,
			Message: fmt.Sprintf("no endpoint is active: %s; %s", strings.Join(causes, "; "), remedy),
		}
	case busy != nil:
		return busy
	}
	last := replies.last()
	causes[len(causes)-1] = "no answer from " + last.from.String()
	return fmt.Errorf("%s: %w; check the address and that the server runs", strings.Join(causes, "; "), last.err)
}
