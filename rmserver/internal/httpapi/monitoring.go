package httpapi

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/metrics"
)

type infoReply struct {
	Info hadoopjson.ClusterInfo `json:"clusterInfo"`
}

func (s *server) getInfo(r *http.Request, caller *auth.Caller) (any, error) {
	info, err := s.service.Info(r.Context(), caller)
	return infoReply{hadoopjson.NewClusterInfo(info)}, err
}

type clusterMetricsReply struct {
	Metrics hadoopjson.ClusterMetrics `json:"clusterMetrics"`
}

func (s *server) getClusterMetrics(r *http.Request, caller *auth.Caller) (any, error) {
	counts, err := s.service.ClusterMetrics(r.Context(), caller)
	return clusterMetricsReply{hadoopjson.NewClusterMetrics(counts)}, err
}

type trendReply struct {
	Trend struct {
		StepMs  int64            `json:"stepMs"`
		Samples []metrics.Sample `json:"sample"`
	} `json:"trend"`
}

func (s *server) getTrend(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	minutes := q.number("minutes", 1)
	if q.err != nil {
		return nil, q.err
	}
	samples, step, err := s.service.Trend(r.Context(), caller, minutes)
	var reply trendReply
	reply.Trend.StepMs = step.Milliseconds()
	reply.Trend.Samples = samples
	return reply, err
}

type jmxReply struct {
	Beans []metrics.Bean `json:"beans"`
}

func (s *server) getJMX(r *http.Request, caller *auth.Caller) (any, error) {
	snapshot, err := s.service.MetricsSnapshot(r.Context(), caller)
	if err != nil {
		return nil, err
	}
	beans, err := snapshot.Beans(r.URL.Query().Get("qry"))
	return jmxReply{beans}, err
}

func (s *server) getPrometheusMetrics(r *http.Request, caller *auth.Caller) (any, error) {
	snapshot, err := s.service.MetricsSnapshot(r.Context(), caller)
	if err != nil {
		return nil, err
	}
	return rawReply(func(w http.ResponseWriter) {
		promhttp.HandlerFor(snapshot.Gatherer(), promhttp.HandlerOpts{}).ServeHTTP(w, r)
	}), nil
}
