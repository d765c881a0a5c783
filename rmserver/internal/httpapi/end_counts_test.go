package httpapi_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestMonitoringTellsAFailedJobFromOneThatSucceeded(t *testing.T) {
	const series = "rmserver_applications_ended_by_reason_total"
	s := start(t, rmtest.Options{})
	s.configure(adding("root.etl", "capacity=1w"))
	// Prometheus sees no increase in a series that first appears with the value 1.
	contains(t, s.get("//metrics").body,
		series+`{queue="root.etl",reason="FAILED"} 0`, series+`{queue="root",reason="RUN_TIME"} 0`)

	s.awaitEnd(s.submit("true"), api.EndSucceeded)
	s.awaitEnd(s.submit("exit 3"), api.EndFailed)
	s.awaitEnd(s.submit("exit 3", inQueue("etl")), api.EndFailed)
	s.awaitEnd(s.submit(forever, unplaceable, inQueue("etl"), lifetime(0.001)), api.EndLifetime)
	s.Restart()
	contains(t, s.get("//metrics").body,
		series+`{queue="root.default",reason="SUCCEEDED"} 1`, series+`{queue="root.default",reason="FAILED"} 1`,
		series+`{queue="root.etl",reason="SUCCEEDED"} 0`, series+`{queue="root.etl",reason="FAILED"} 1`,
		series+`{queue="root.etl",reason="LIFETIME"} 1`, series+`{queue="root",reason="FAILED"} 2`)
	s.get("//jmx?qry="+beans+"QueueMetrics,q0=root").has("beans.0.AppsEndedByReason.FAILED", 2, "beans.0.AppsEndedByReason.KILLED", 0)
	counts := must(s.Client.Metrics(t.Context()))(t)
	equal(t, "completed, and with a failure", []int64{counts.AppsCompleted, counts.AppsCompletedWithFailure}, []int64{3, 2})

	s.configure(updating("root.etl", "state=STOPPED"), api.ConfUpdate{Remove: []string{"root.etl"}})
	contains(t, s.get("//metrics").body, series+`{queue="root",reason="FAILED"} 2`)
}
