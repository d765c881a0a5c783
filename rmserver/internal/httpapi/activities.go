package httpapi

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// readActivityFilter reads the filters under Hadoop's names and those in the design paper
// of YARN-4091. Refusals are always grouped, so groupBy is only checked.
func readActivityFilter(q *query) service.ActivityFilter {
	choices(q, "groupBy", "diagnostic")
	return service.ActivityFilter{
		Node:  q.first("nodeId", "node-id"),
		App:   q.appID("applicationId", "application-id"),
		Queue: q.first("queue-name", "queueName", "queue"),
	}
}

type activitiesReply struct {
	Activities api.Activities `json:"activities"`
}

func (s *server) getActivities(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	filter := readActivityFilter(q)
	if q.err != nil {
		return nil, q.err
	}
	pass, err := s.service.Activities(r.Context(), caller, filter)
	return activitiesReply{pass}, err
}

type bulkActivitiesReply struct {
	Bulk struct {
		Activities []api.Activities `json:"activities"`
	} `json:"bulkActivities"`
}

func (s *server) getBulkActivities(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	count := int(q.number("activitiesCount", 1))
	filter := readActivityFilter(q)
	if q.err != nil {
		return nil, q.err
	}
	passes, err := s.service.BulkActivities(r.Context(), caller, filter, count)
	var reply bulkActivitiesReply
	reply.Bulk.Activities = passes
	return reply, err
}

type appActivitiesReply struct {
	Activities hadoopjson.AppActivities `json:"appActivities"`
}

// getAppActivities only checks Hadoop's parameter actions, which switches recording on there.
func (s *server) getAppActivities(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	request := service.AppActivitiesQuery{
		Limit:          int(q.number("limit", 1)),
		Summarize:      slices.Contains(choices(q, "summarize", "true", "false"), "true"),
		ActivityFilter: readActivityFilter(q),
	}
	choices(q, "actions", "refresh", "get")
	id, err := appID(r)
	if err := cmp.Or(q.err, err); err != nil {
		return nil, err
	}
	request.App = id
	activities, err := s.service.AppActivities(r.Context(), caller, request)
	return appActivitiesReply{hadoopjson.NewAppActivities(id, activities)}, err
}
