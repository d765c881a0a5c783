package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// ActivityFilter narrows activities (YARN-4091). Zero values select all.
type ActivityFilter struct {
	Node  string // without one, the next available node is traced
	Queue string // a path or a unique name; the queues below it are included
	App   api.AppID
}

// Activities traces one pass of the scheduler, and adds the recent placements.
func (s *Service) Activities(_ context.Context, caller *auth.Caller, filter ActivityFilter) (api.Activities, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.Activities{}, err
	}
	resolved, err := s.resolveActivityFilter(filter)
	if err != nil {
		return api.Activities{}, err
	}
	return s.tracePass(caller, resolved), nil
}

// BulkActivities returns the latest passes, oldest first: count of them, or 10 for 0. Unlike
// Hadoop it does not wait for passes to happen. The last is one that is traced for this call.
func (s *Service) BulkActivities(
	_ context.Context, caller *auth.Caller, filter ActivityFilter, count int,
) ([]api.Activities, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	resolved, err := s.resolveActivityFilter(filter)
	if err != nil {
		return nil, err
	}
	passes := allPasses(s.tracePass(caller, resolved))
	return passes[max(len(passes)-positiveOr(count, 10), 0):], nil
}

// AppActivitiesQuery asks for the activities of the application in its filter.
type AppActivitiesQuery struct {
	ActivityFilter
	// Limit bounds the offers. 0 stands for 1000.
	Limit int
	// Summarize leaves out the recent placements, so that only the traced pass remains.
	Summarize bool
}

// AppActivities is what the scheduler has lately made of one application.
type AppActivities struct {
	Timestamp int64
	DateTime  string
	Offers    []Offer // newest first
	// OnlyAMRequest says that every offer was for [AMRequestID]. Once an ApplicationMaster
	// has registered, a trace does not say which of its requests was tried.
	OnlyAMRequest bool

	Diagnostic string
	// Reason and Shortfall are set while the application waits.
	Reason    api.Reason
	Shortfall *api.Shortfall
}

// Offer is one node that the scheduler offered to an application, and the outcome.
type Offer struct {
	Node      string
	Timestamp int64
	DateTime  string
	QueuePath string
	// Activity has the state of the whole allocation if the application was accepted.
	Activity    api.Activity
	ContainerID string // if one was allocated
}

// AppActivities traces a pass for one application. Unlike on Hadoop, recording need not be switched on first.
func (s *Service) AppActivities(_ context.Context, caller *auth.Caller, query AppActivitiesQuery) (AppActivities, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return AppActivities{}, err
	}
	resolved, err := s.resolveActivityFilter(query.ActivityFilter)
	if err != nil {
		return AppActivities{}, err
	}
	app, err := s.findApp(query.App)
	if err != nil {
		return AppActivities{}, err
	}
	traced := s.tracePass(caller, resolved)
	if query.Summarize {
		traced.Recent = nil
	}
	var offers []Offer
	for _, pass := range slices.Backward(allPasses(traced)) {
		for _, allocation := range pass.Allocations {
			offers = appendOffers(offers, &pass, &allocation, allocation.Root)
		}
	}
	activities := AppActivities{
		Timestamp:     app.now,
		DateTime:      scheduler.DateTime(app.now),
		Offers:        offers[:min(len(offers), positiveOr(query.Limit, 1000))],
		OnlyAMRequest: !slices.ContainsFunc(app.Attempts, func(a record.Attempt) bool { return a.Registered }),
		Diagnostic:    cmp.Or(app.Waiting.Message, traced.Diagnostic),
		Reason:        app.Waiting.Reason,
		Shortfall:     app.Waiting.Shortfall,
	}
	if activities.Diagnostic == "" && len(offers) == 0 {
		activities.Diagnostic = "The application waits for nothing, and its placements are no longer among the recent ones"
	}
	return activities, nil
}

// appendOffers appends the applications at or below a queue of a trace that was filtered for one application.
func appendOffers(offers []Offer, pass *api.Activities, allocation *api.Allocation, queue api.Activity) []Offer {
	for _, child := range queue.Children {
		if isQueue := child.AppPriority == nil; isQueue {
			offers = appendOffers(offers, pass, allocation, child)
			continue
		}
		offer := Offer{Node: pass.NodeID, Timestamp: pass.Timestamp, DateTime: pass.DateTime, QueuePath: queue.Name, Activity: child}
		if child.State == api.Accepted {
			offer.Activity.State = allocation.State
			offer.ContainerID = allocation.ContainerID
		}
		offers = append(offers, offer)
	}
	return offers
}

func (s *Service) resolveActivityFilter(filter ActivityFilter) (scheduler.Filter, error) {
	resolved := scheduler.Filter{Node: filter.Node, App: filter.App}
	if filter.Queue == "" {
		return resolved, nil
	}
	conf, _ := s.currentConf()
	queue, err := conf.Resolve(filter.Queue)
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return resolved, api.Errorf(refusal.Code, "queue-name", "%s", refusal.Message)
	} else if err != nil {
		return resolved, err
	}
	resolved.Queue = queue.Path
	return resolved, nil
}

func (s *Service) tracePass(caller *auth.Caller, filter scheduler.Filter) (pass api.Activities) {
	s.longRead(caller, func(c *cluster.Cluster, now int64) { pass = c.Activities(now, filter) })
	return pass
}

// allPasses returns the recent passes and the traced one, oldest first.
func allPasses(traced api.Activities) []api.Activities {
	recent := traced.Recent
	traced.Recent = nil
	return append(recent, traced)
}
