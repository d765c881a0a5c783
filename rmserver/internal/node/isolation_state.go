package node

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

const unisolatedProblem = "containers that were started without isolation still run there; it isolates once they have ended"

// errIsolationChanged ends a session, so that the node registers again.
var errIsolationChanged = errors.New("the node's isolation has changed")

// isolationState is what the node may claim. Having the means is not enough: a container that an
// earlier agent started without isolation, or that an outdated supervisor starts, can reach every other.
type isolationState struct {
	means   api.Isolation
	problem string        // why there are no means
	changed chan struct{} // signalled when the claim has changed

	mu         sync.Mutex
	outdated   bool            // the supervisor
	unisolated map[string]bool // the ids of containers that have not ended
}

func newIsolationState(box sandbox) *isolationState {
	return &isolationState{means: box.isolation, problem: box.isolationProblem, changed: make(chan struct{}, 1)}
}

// announce returns the claim for a registration. Only later changes are signalled.
func (s *isolationState) announce() (kind api.Isolation, problem string) {
	select {
	case <-s.changed:
	default:
	}
	return s.claim()
}

func (s *isolationState) claim() (kind api.Isolation, problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.means == api.IsolationOn && (s.outdated || len(s.unisolated) > 0) {
		return api.IsolationNone, unisolatedProblem
	}
	return s.means, s.problem
}

// adopt starts over with a supervisor, given the status of every container that it has.
func (s *isolationState) adopt(outdated bool, statuses []executor.Status) {
	s.update(func() {
		s.outdated, s.unisolated = outdated, map[string]bool{}
		for _, status := range statuses {
			s.record(status)
		}
	})
}

// observe applies statuses, and reports whether the supervisor is outdated and has nothing left to do.
func (s *isolationState) observe(statuses []executor.Status) (replaceable bool) {
	s.update(func() {
		for _, status := range statuses {
			s.record(status)
		}
		replaceable = s.outdated && len(s.unisolated) == 0
	})
	return replaceable
}

func (s *isolationState) record(status executor.Status) {
	if status.Isolated || status.HasEnded() {
		delete(s.unisolated, status.ID)
	} else {
		s.unisolated[status.ID] = true
	}
}

func (s *isolationState) update(change func()) {
	before, _ := s.claim()
	s.mu.Lock()
	change()
	s.mu.Unlock()
	if after, _ := s.claim(); after != before {
		notify(s.changed)
	}
}

// refusal returns the end of a container that this node must not launch, if w is one. The server
// sends none, unless it placed the container before the node's last registration, or is of release 0.1.0.
func (s *isolationState) refusal(w api.WantedContainer) (end executor.Status, refused bool) {
	kind, problem := s.claim()
	if kind != api.IsolationNone || w.Admin || w.Launch == nil && !w.FetchLaunch {
		return end, false
	}
	end = executor.Status{ID: w.ID, Ended: time.Now(), Diagnostics: fmt.Sprintf(
		"The node runs only the applications of administrators, because it does not isolate containers: %s. "+
			"Its operator can start it with --no-isolation.", problem)}
	if w.User != "" { // a server that sends no user does not know this cause either
		end.StoppedBy = api.StopNodeFault
	}
	return end, true
}
