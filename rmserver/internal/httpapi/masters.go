package httpapi

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// admitted returns the attempt in the path of a request that [server.admit] has let in as its master's.
func admitted(r *http.Request) api.AttemptID {
	id, _ := attemptID(r)
	return id
}

func (s *server) registerMaster(r *http.Request) (any, error) {
	return s.Manager.RegisterMaster(admitted(r))
}

func (s *server) allocate(r *http.Request) (any, error) {
	beat, err := readValid[api.Allocate](r)
	if err != nil {
		return nil, err
	}
	for i, l := range beat.Launches {
		if err := checkFetchable(fmt.Sprintf("launches[%d].launch", i), l.Launch); err != nil {
			return nil, err
		}
	}
	return s.Manager.Allocate(admitted(r), beat)
}

func (s *server) masterEvents(r *http.Request) (any, error) {
	q := queryOf(r)
	after := q.number("after", 0, 0)
	if q.err != nil {
		return nil, q.err
	}
	return s.Manager.AwaitEvents(r.Context(), admitted(r), after)
}

func (s *server) unregisterMaster(r *http.Request) (any, error) {
	u, err := readValid[api.Unregister](r)
	if err != nil {
		return nil, err
	}
	// Cut rather than refused: the outcome matters more than the end of its text.
	const maxDiagnostics = 64 << 10
	u.Diagnostics = u.Diagnostics[:min(len(u.Diagnostics), maxDiagnostics)]
	id := admitted(r)
	if _, err = manager.Do(s.Manager, cluster.UnregisterMaster(id, u)); !errors.Is(err, cluster.ErrNotLive) {
		return object{}, err
	}
	a, err := s.finished(id.App)
	if err != nil {
		return nil, err
	}
	return object{}, cluster.CheckUnregistered(&a, id)
}
