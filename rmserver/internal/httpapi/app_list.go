package httpapi

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func readAppFilter(q *query) service.AppFilter {
	return service.AppFilter{
		States:   append(choices(q, "states", service.AppStates...), choices(q, "state", service.AppStates...)...),
		Statuses: choices(q, "finalStatus", api.StatusUndefined, api.StatusSucceeded, api.StatusFailed, api.StatusKilled),
		Users:    oneOrNone(q.Get("user")),
		Name:     q.Get("name"),
		Queues:   oneOrNone(q.Get("queue")),
		Types:    q.list("applicationTypes"),
		Tags:     q.list("applicationTags"),
		Started:  readTimeRange(q, "startedTime"),
		Finished: readTimeRange(q, "finishedTime"),
		Limit:    int(q.number("limit", 1)),
		Search:   q.Get("search"),
		Waiting:  len(choices(q, "waiting", "true")) > 0,
		Before:   q.appID("before"),
	}
}

func oneOrNone(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func readTimeRange(q *query, name string) service.TimeRange {
	times := service.TimeRange{Begin: q.number(name+"Begin", 0)}
	if q.Get(name+"End") != "" {
		times.End = new(q.number(name+"End", 0))
	}
	return times
}

func (s *server) listApps(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	filter, deselected := readAppFilter(q), deselectedFields(q)
	if q.err != nil {
		return nil, q.err
	}
	apps, err := s.service.Apps(r.Context(), caller, filter)
	if err != nil {
		return nil, err
	}
	list := jsonList{before: `{"apps":{"app":[`, after: `]}}`, empty: `{"apps":{}}`}
	return listReply(list, apps, func(w io.Writer, app service.App) error {
		return json.NewEncoder(w).Encode(hadoopjson.NewApp(&app, originOf(r), deselected))
	}), nil
}

type appStatisticsReply struct {
	Statistics hadoopjson.AppStatistics `json:"appStatInfo"`
}

func (s *server) getAppStatistics(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	filter := readAppFilter(q)
	if q.err != nil {
		return nil, q.err
	}
	counts, err := s.service.AppStatistics(r.Context(), caller, filter)
	return appStatisticsReply{hadoopjson.NewAppStatistics(counts)}, err
}
