package httpapi

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// activityQuery reads the filters under Hadoop's names and the paper's. Refusals
// are always grouped, so groupBy is only checked.
func (s *server) activityQuery(q *params) (f scheduler.Filter, err error) {
	choices(q, "groupBy", "diagnostic")
	f.Node = q.first("nodeId", "node-id")
	if text := q.first("applicationId", "application-id"); text != "" {
		if f.App, err = api.ParseAppID(text); err != nil {
			q.fail("applicationId", "%v", err)
		}
	}
	if name := q.first("queue-name", "queueName", "queue"); name != "" {
		if f.Queue, err = s.resolveQueue(name, "queue-name"); err != nil {
			return f, err
		}
	}
	return f, q.err
}

func (s *server) resolveQueue(name, field string) (string, error) {
	conf, _ := s.conf()
	q, err := conf.Resolve(name)
	if e, ok := errors.AsType[*api.Error](err); ok {
		return "", api.Errorf(e.Code, field, "%s", e.Message)
	} else if err != nil {
		return "", err
	}
	return q.Path, nil
}

func (s *server) activities(r *http.Request) (any, error) {
	f, err := s.activityQuery(queryOf(r))
	if err != nil {
		return nil, err
	}
	var pass api.Activities
	s.Manager.Read(func(c *cluster.Cluster, now int64) { pass = c.Activities(now, f) })
	return object{"activities": pass}, nil
}

// bulkActivities never waits for passes to happen, as Hadoop does. It gives the
// latest placements and then the pass that was traced for it.
func (s *server) bulkActivities(r *http.Request) (any, error) {
	q := queryOf(r)
	count := q.number("activitiesCount", 1, 10)
	f, err := s.activityQuery(q)
	if err != nil {
		return nil, err
	}
	var pass api.Activities
	s.Manager.Read(func(c *cluster.Cluster, now int64) { pass = c.Activities(now, f) })
	passes := flatten(pass)
	return object{"bulkActivities": object{"activities": passes[max(int64(len(passes))-count, 0):]}}, nil
}

// flatten returns the recent passes and the present one, oldest first.
func flatten(pass api.Activities) []api.Activities {
	recent := pass.Recent
	pass.Recent = nil
	return append(recent, pass)
}

// appAllocation is one offer to an application, in Hadoop's shape: a request, and the node under it.
type appAllocation struct {
	NodeID      string              `json:"nodeId"`
	Timestamp   int64               `json:"timestamp"`
	DateTime    string              `json:"dateTime"`
	QueueName   string              `json:"queueName"`
	AppPriority *int32              `json:"appPriority"`
	State       api.AllocationState `json:"allocationState"`
	Diagnostic  string              `json:"diagnostic,omitempty"`
	Children    []object            `json:"children"`

	QueuePath   string         `json:"queuePath"`
	ContainerID string         `json:"updatedContainerId,omitempty"`
	Reason      api.Reason     `json:"reason,omitempty"`
	Shortfall   *api.Shortfall `json:"shortfall,omitempty"`
}

// appActivities needs no arming, so of Hadoop's parameters only limit and
// summarize change the answer. A summary is the present pass alone.
func (s *server) appActivities(r *http.Request) (any, error) {
	q := queryOf(r)
	limit, summarize := q.number("limit", 1, 1000), slices.Contains(choices(q, "summarize", "true", "false"), "true")
	choices(q, "actions", "refresh", "get")
	f, err := s.activityQuery(q)
	if err != nil {
		return nil, err
	}
	m, err := s.lookUp(r)
	if err != nil {
		return nil, err
	}
	f.App = m.ID
	var pass api.Activities
	s.Manager.Read(func(c *cluster.Cluster, now int64) { pass = c.Activities(now, f) })
	if summarize {
		pass.Recent = nil
	}

	var allocations []appAllocation
	for _, p := range slices.Backward(flatten(pass)) {
		for _, a := range p.Allocations {
			allocations = append(allocations, appAllocations(p, a, a.Root)...)
		}
	}
	// A trace does not say which of a master's asks it tried.
	if !slices.ContainsFunc(m.Attempts, func(a record.Attempt) bool { return a.Registered }) {
		for _, a := range allocations {
			a.Children[0]["requestPriority"], a.Children[0]["allocationRequestId"] = 0, ownRequestID
		}
	}
	out := object{"applicationId": m.ID.String(), "timestamp": m.now, "dateTime": scheduler.DateTime(m.now)}
	if len(allocations) > 0 {
		out["allocations"] = allocations[:min(int64(len(allocations)), limit)]
	}
	if diagnostic := cmp.Or(m.Waiting.Message, pass.Diagnostic); diagnostic != "" {
		out["diagnostic"] = diagnostic
	} else if len(allocations) == 0 {
		out["diagnostic"] = "The application waits for nothing, and its placements are no longer among the recent ones"
	}
	if m.Waiting.Reason != "" {
		out["reason"], out["shortfall"] = m.Waiting.Reason, m.Waiting.Shortfall
	}
	return object{"appActivities": out}, nil
}

// appAllocations collects the applications under a queue of a trace that was filtered for one.
func appAllocations(pass api.Activities, a api.Allocation, queue api.Activity) (found []appAllocation) {
	for _, child := range queue.Children {
		if child.AppPriority == nil {
			found = append(found, appAllocations(pass, a, child)...)
			continue
		}
		_, leaf := api.SplitQueuePath(queue.Name)
		out := appAllocation{
			NodeID: pass.NodeID, Timestamp: pass.Timestamp, DateTime: pass.DateTime, QueueName: leaf, QueuePath: queue.Name,
			AppPriority: child.AppPriority, State: child.State, Diagnostic: child.Diagnostic, Reason: child.Reason, Shortfall: child.Shortfall,
		}
		if child.State == api.Accepted {
			out.State, out.ContainerID = a.State, a.ContainerID
		}
		node := object{"nodeId": pass.NodeID, "allocationState": out.State}
		request := object{"allocationState": out.State, "children": []object{node}}
		if out.Diagnostic != "" {
			request["diagnostic"], node["diagnostic"] = out.Diagnostic, out.Diagnostic
		}
		out.Children = []object{request}
		found = append(found, out)
	}
	return found
}

func (s *server) getQueueWait(r *http.Request) (any, error) {
	q := queryOf(r)
	if q.err != nil {
		return nil, q.err
	}
	var wait api.QueueWait
	var err error
	s.Manager.Read(func(c *cluster.Cluster, now int64) {
		conf, _ := c.Conf()
		queue, resolveErr := conf.Resolve(cmp.Or(q.Get("queue"), api.RootQueue))
		if err = resolveErr; err == nil {
			wait = c.QueueWaits(now, queue.Path)[0]
		}
	})
	return object{"waitTime": wait}, err
}
