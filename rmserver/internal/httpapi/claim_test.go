package httpapi_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func claiming(tag, after string) option {
	return func(s *api.Submission) { s.Tags.Tag, s.Claim = []string{tag}, &api.TagClaim{Tag: tag, After: after} }
}

func TestClaimIsRefusedByALiveOrFinishedHolderOfTheSameUser(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	early := s.submission(forever, claiming("payroll", ""))
	first := s.submission(forever, claiming("Payroll", ""))
	s.do("POST", "/apps", first).is(http.StatusAccepted)
	expectHeldBy := func(holder string, sub api.Submission) {
		t.Helper()
		s.do("POST", "/apps", sub).refused(http.StatusConflict, api.CodeTagClaimed, "claim", holder)
		s.do("GET", "/apps/"+sub.ID, nil).is(http.StatusNotFound)
	}
	expectHeldBy(first.ID, early)

	s.kill(first.ID)
	s.Restart()
	expectHeldBy(first.ID, s.submission(forever, claiming("payroll", "")))
	s.asUser("ana").submit(forever, claiming("payroll", ""))
	s.submit(forever, claiming("billing", ""))

	second := s.submit(forever, claiming("payroll", first.ID))
	expectHeldBy(second, s.submission(forever, claiming("payroll", first.ID)))
	s.do("POST", "/apps", first).is(http.StatusAccepted) // a repeat
}

// Each winner is killed at once, so that the other claims meet it live, in the history, or on its way there.
func TestOneOfManyClaimsAtOnceWins(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	for round := range 13 {
		tag := fmt.Sprint("round-", round)
		var claims []api.Submission
		for range 7 {
			claims = append(claims, s.submission(forever, claiming(tag, "")))
		}
		var senders sync.WaitGroup
		for _, sub := range claims {
			senders.Go(func() {
				err := s.Client.Submit(t.Context(), sub)
				if err == nil {
					_, err = s.Client.Kill(t.Context(), sub.ID)
				}
				if err != nil && api.CodeOf(err) != api.CodeTagClaimed {
					t.Error(err)
				}
			})
		}
		senders.Wait()
		apps := must(s.Client.Apps(t.Context(), api.AppFilter{Tags: []string{tag}}))(t)
		equal(t, "applications of "+tag, len(apps), 1)
	}
}

func TestClaimThatCouldNotHoldIsInvalid(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	untagged, older := s.submission(forever, claiming("a", "")), s.submission(forever, claiming("a", ""))
	untagged.Tags.Tag = []string{"b"}
	older.Claim.After = s.submit(forever, claiming("a", ""))
	s.do("POST", "/apps", untagged).refused(http.StatusBadRequest, api.CodeInvalid, "claim.tag", "application-tags")
	s.do("POST", "/apps", older).refused(http.StatusBadRequest, api.CodeInvalid, "claim.after", "new id")
	s.do("POST", "/apps", s.submission(forever, claiming("a", "latest"))).refused(http.StatusBadRequest, api.CodeInvalid, "claim.after")

	older.ID = ""
	hourly := api.Schedule{Name: "hourly", IntervalMs: 3_600_000, Application: older}
	s.put("/schedules/hourly", map[string]any{"schedule": hourly}).refused(http.StatusBadRequest, api.CodeInvalid, "application.claim")
}
