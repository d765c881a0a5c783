package client_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestDiagnosisOnHadoopSkipsPassesThatServeOtherQueues(t *testing.T) {
	const (
		id  = "application_1_0001"
		app = `{"id":"` + id + `","queue":"root.a","startedTime":1,"state":"RUNNING",` +
			`"resourceRequests":[{"resourceName":"*","numContainers":1,"capability":{"memory":512}}]}`
		queues = `{"type":"capacityScheduler","queues":{"queue":[{"queueName":"a","absoluteMaxCapacity":100},{"queueName":"b"}]}}`
		node   = `{"id":"n:1","startedTime":1,"state":"RUNNING","totalResource":{"memory":4096},"availableResource":{"memory":2048}}`

		servesOther = `{"finalAllocationState":"ALLOCATED","root":{"children":[{"name":"b","allocationState":"ACCEPTED"}]}}`
		servesIt    = `{"finalAllocationState":"ALLOCATED","root":{"children":[{"name":"a","children":[{"name":"` + id + `"}]}]}}`
		refusesIt   = `{"finalAllocationState":"SKIPPED","root":{"children":[{"name":"a","diagnostic":"Queue has hit user max-capacity"}]}}`
	)
	// Each pass takes two reads: the first gets the one before it. The last allocation repeats.
	for name, c := range map[string]struct {
		allocations []string
		want        api.Reason
		wantReads   int64
	}{
		"reached at last": {[]string{servesOther, servesOther, refusesIt}, api.ReasonUserLimit, 6},
		"served itself":   {[]string{servesIt, refusesIt}, "", 2},
		"never reached":   {[]string{servesOther}, "", 10},
	} {
		var reads atomic.Int64
		mux := http.NewServeMux()
		mux.Handle(api.BasePath+"/info", says(200, hadoopInfo))
		mux.Handle(api.BasePath+"/apps/"+id, says(200, `{"app":`+app+`}`))
		mux.Handle(api.BasePath+"/apps", says(200, `{"apps":{"app":[`+app+`]}}`))
		mux.Handle(api.BasePath+"/nodes", says(200, `{"nodes":{"node":[`+node+`]}}`))
		mux.Handle(api.BasePath+"/scheduler", says(200, `{"scheduler":{"schedulerInfo":`+queues+`}}`))
		mux.HandleFunc(api.BasePath+"/scheduler/activities", func(w http.ResponseWriter, r *http.Request) {
			n := int(reads.Add(1))
			allocation := c.allocations[min((n-1)/2, len(c.allocations)-1)]
			says(200, fmt.Sprintf(`{"activities":{"timestamp":%d,"allocations":[%s]}}`, n, allocation))(w, r)
		})
		fresh, _ := connectFresh(t, mux.ServeHTTP)
		got, err := fresh.Diagnosis(t.Context(), id)
		if err != nil || got.Reason != c.want || reads.Load() != c.wantReads {
			t.Errorf("%s: got %+v, %v after %d reads; want %q after %d", name, got, err, reads.Load(), c.want, c.wantReads)
		}
	}
}
