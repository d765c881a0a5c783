//go:build all

package application_test

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// jobsHadoopOptions describe a cluster with a queue for each limit that an application can meet.
// Tests run side by side on it, so a queue that one of them fills is for that one alone.
func jobsHadoopOptions(version string) acctest.HadoopOptions {
	queues := map[string]map[string]string{
		"default": {"capacity": "29"}, "a": {"capacity": "20"}, "b": {"capacity": "20"},
		"capped": {
			"capacity": "10", "maximum-application-lifetime": "7200", "default-application-priority": "7", "maximum-allocation-mb": "1024",
		},
		"stopped":  {"capacity": "0", "state": "STOPPED"},
		"uneven":   {"capacity": "0", "maximum-allocation-mb": "1500"},
		"narrow":   {"capacity": "5", "maximum-capacity": "5"},
		"cramped":  {"capacity": "1", "maximum-capacity": "1"},
		"masters":  {"capacity": "5", "maximum-am-resource-percent": "0.001"},
		"serial":   {"capacity": "5", "max-parallel-apps": "1"},
		"personal": {"capacity": "5", "user-limit-factor": "0.5"},
	}
	keys := map[string]string{}
	var names []string
	for name, own := range queues {
		names = append(names, name)
		settings := map[string]string{"user-limit-factor": "100"}
		maps.Copy(settings, own)
		for key, value := range settings {
			keys[api.ConfPrefix+"root."+name+"."+key] = value
		}
	}
	keys[api.ConfPrefix+"root.queues"] = strings.Join(names, ",")
	return acctest.HadoopOptions{
		Version: version, NodeMemoryMB: 20480, NodeVCores: 100, Scheduler: keys,
		YarnSite: map[string]string{"yarn.cluster.max-application-priority": "100"},
	}
}

var launchJobsHadoop = sync.OnceValues(func() (*acctest.HadoopCluster, error) { return acctest.LaunchHadoop(jobsHadoopOptions("")) })

// onJobsHadoop returns a harness on the one 3.4.2 of [jobsHadoopOptions], whose queues no test changes.
func onJobsHadoop(t *testing.T) *acctest.Harness {
	t.Helper()
	c, err := launchJobsHadoop()
	if err != nil {
		t.Fatal(err)
	}
	return acctest.OnHadoop(t, c)
}

// editSubmissions changes what the provider submits, on its way to Hadoop.
func editSubmissions(h *acctest.Harness, edit func(name string, body map[string]any)) {
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPost && r.URL.Path == api.BasePath+"/apps" {
			var body map[string]any
			if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
				h.T.Error(err)
			}
			edit(body["application-name"].(string), body)
			edited, _ := json.Marshal(body)
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(edited)), int64(len(edited))
		}
		server.ServeHTTP(w, r)
	})
}

// refusePuts answers the PUTs on routes with these endings as Hadoop does when it gives no cause.
func refusePuts(h *acctest.Harness, endings ...string) {
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		for _, ending := range endings {
			if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, ending) {
				http.Error(w, `{"RemoteException":{"exception":"UndeclaredThrowableException"}}`, http.StatusServiceUnavailable)
				return
			}
		}
		server.ServeHTTP(w, r)
	})
}
