package httpapi_test

import (
	"net/http"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/metrics"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestTrendIsSampledWhileNobodyReadsIt(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.submit(forever)
	s.submit(forever)
	s.Restart() // which takes a sample at once
	var samples []metrics.Sample
	rig.Eventually(t, "there is a sample", func() bool {
		samples = decode[[]metrics.Sample](s.get("/metrics/trend?minutes=99999999999999"), "trend.sample")
		return len(samples) > 0
	})
	got := samples[0]
	if got.WaitingApps != 2 || got.PendingContainers != 2 || got.P99Ms < 0 ||
		got.NodeIntervalMs < api.DefaultHeartbeatPolicy().StandardMs {
		t.Errorf("with two applications waiting, the sample is %+v", got)
	}
	s.do("GET", "/metrics/trend?minutes=0", nil).refused(http.StatusBadRequest, api.CodeInvalid, "minutes")
}
