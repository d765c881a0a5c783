package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

func noSuchApp(id api.AppID) error {
	return api.Errorf(api.CodeNotFound, "appid", "application %v is unknown, or has left the history; check the id", id)
}

// moment is an application and the time at which it was read.
type moment struct {
	cluster.AppView
	now int64
}

// lookUp finds the application in the path, live or finished. The store is never
// behind the replica, so one that finishes in between is still found.
func (s *server) lookUp(r *http.Request) (m moment, err error) {
	id, err := appID(r)
	if err != nil {
		return m, err
	}
	var live bool
	s.Manager.Read(func(c *cluster.Cluster, now int64) {
		m.now = now
		m.AppView, live = c.App(now, id)
	})
	if !live {
		m.App, err = s.finished(id)
	}
	return m, err
}

func (s *server) finished(id api.AppID) (record.App, error) {
	r, err := s.Store.Finished(id)
	if r == nil {
		return record.App{}, cmp.Or(err, noSuchApp(id))
	}
	return *r, nil
}

// change runs a command on the application in the path. A finished one stays as it is.
func (s *server) change(r *http.Request, action string, command func(api.AppID) cluster.Command[record.App]) (record.App, error) {
	id, err := appID(r)
	if err != nil {
		return record.App{}, err
	}
	o, err := manager.Do(s.Manager, cluster.Observe(appSubject(id).look, command(id)))
	if errors.Is(err, cluster.ErrNotLive) {
		return s.finished(id)
	} else if err == nil { // the reply has the application even if the command has ended it
		s.audit(r, action, id.String(), appFacts(o.Before), appFacts(&o.Reply))
	}
	return o.Reply, err
}

func (s *server) getApp(r *http.Request) (any, error) {
	m, err := s.lookUp(r)
	if err != nil {
		return nil, err
	}
	without, err := deselectionOf(r)
	return object{"app": without.report(r, m)}, err
}

// rawState is the state that the state route shows, which includes KILLING.
func rawState(a *record.App) api.AppState {
	if a.Finished == 0 && a.Outcome != nil && a.Outcome.State == string(api.AppKilled) {
		return api.AppKilling
	}
	return cluster.State(a)
}

func (s *server) getState(r *http.Request) (any, error) {
	m, err := s.lookUp(r)
	return object{"state": rawState(&m.App)}, err
}

func (s *server) putState(r *http.Request) (any, error) {
	var body struct {
		State       string `json:"state"`
		Diagnostics string `json:"diagnostics"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if !strings.EqualFold(body.State, string(api.AppKilled)) {
		return nil, invalid("state", "%q cannot be asked for; the only state that can is %s", body.State, api.AppKilled)
	}
	const maxNote = 4096
	if len(body.Diagnostics) > maxNote {
		return nil, invalid("diagnostics", "has %d bytes; shorten it to %d", len(body.Diagnostics), maxNote)
	}
	a, err := s.change(r, "application.kill", func(id api.AppID) cluster.Command[record.App] {
		return cluster.Kill(id, callerOf(r).User, body.Diagnostics)
	})
	if a.Finished == 0 {
		return withStatus(http.StatusAccepted, object{"state": rawState(&a)}), err
	}
	return object{"state": rawState(&a)}, err
}

func (s *server) getQueue(r *http.Request) (any, error) {
	m, err := s.lookUp(r)
	return object{"queue": m.Queue}, err
}

func (s *server) putQueue(r *http.Request) (any, error) {
	var body struct {
		Queue string `json:"queue"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if body.Queue == "" {
		return nil, invalid("queue", `it is missing; send {"queue":"root.default"}`)
	}
	a, err := s.change(r, "application.move", func(id api.AppID) cluster.Command[record.App] { return cluster.MoveAs(s.actor(r), id, body.Queue) })
	return object{"queue": a.Queue}, err
}

func (s *server) getPriority(r *http.Request) (any, error) {
	m, err := s.lookUp(r)
	return object{"priority": m.Priority}, err
}

func (s *server) putPriority(r *http.Request) (any, error) {
	var body struct {
		Priority *int32 `json:"priority"`
		Wrapped  struct {
			Priority *int32 `json:"priority"`
		} `json:"applicationpriority"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	priority := cmp.Or(body.Priority, body.Wrapped.Priority)
	if priority == nil {
		return nil, invalid("priority", `it is missing; send {"priority":5}`)
	}
	a, err := s.change(r, "application.priority", func(id api.AppID) cluster.Command[record.App] { return cluster.SetPriority(id, *priority) })
	return object{"priority": a.Priority}, err
}

func (s *server) getDiagnosis(r *http.Request) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	var d api.Diagnosis
	var waits bool
	s.Manager.Read(func(c *cluster.Cluster, _ int64) { d, waits = c.Diagnose(id) })
	if !waits {
		m, err := s.lookUp(r)
		if err != nil {
			return nil, err
		}
		d = api.Diagnosis{
			ApplicationID: id.String(), Queue: m.Queue,
			Message: fmt.Sprintf("The application is %s and waits for no container.", rawState(&m.App)),
		}
	}
	return object{"diagnosis": d}, nil
}

func (s *server) getAppWait(r *http.Request) (any, error) {
	m, err := s.lookUp(r)
	return object{"waitTime": cluster.AppWait(m.now, &m.App)}, err
}
