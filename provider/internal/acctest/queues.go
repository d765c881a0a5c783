package acctest

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Conf returns the scheduler's stored configuration.
func (h *Harness) Conf() api.SchedulerConf {
	h.T.Helper()
	conf, err := h.Client.Conf(h.T.Context())
	h.Must(err)
	return conf
}

// EditConf changes the configuration as someone who does not use Terraform would.
func (h *Harness) EditConf(u api.ConfUpdate) {
	h.T.Helper()
	h.Must(h.Client.UpdateConf(h.T.Context(), u, 0))
}

// EditQueue is [Harness.EditConf] for keys of one queue.
func (h *Harness) EditQueue(queue string, params api.Entries) {
	h.T.Helper()
	h.EditConf(api.ConfUpdate{Update: []api.QueueUpdate{{Path: queue, Params: params}}})
}

// AddQueue is [Harness.EditConf] for a new queue.
func (h *Harness) AddQueue(queue string, params api.Entries) {
	h.T.Helper()
	h.EditConf(api.ConfUpdate{Add: []api.QueueUpdate{{Path: queue, Params: params}}})
}

// RemoveQueue stops a queue and removes it, outside Terraform.
func (h *Harness) RemoveQueue(queue string) {
	h.T.Helper()
	h.EditConf(api.ConfUpdate{
		Remove: []string{queue}, Update: []api.QueueUpdate{{Path: queue, Params: api.Entries{"state": "STOPPED"}}},
	})
}

// ExpectStored checks every stored key that starts with prefix, named without it.
func (h *Harness) ExpectStored(prefix string, want map[string]string) {
	h.T.Helper()
	got := map[string]string{}
	for name, value := range h.Conf().Map() {
		if key, ok := strings.CutPrefix(name, prefix); ok {
			got[key] = value
		}
	}
	for _, key := range UnionOfKeys(got, want) {
		if got[key] != want[key] {
			h.T.Errorf("%s%s is stored as %q, want %q", prefix, key, got[key], want[key])
		}
	}
}

// ExpectQueues checks every key of root and below, named from root on.
func (h *Harness) ExpectQueues(want map[string]string) {
	h.T.Helper()
	h.ExpectStored(api.ConfPrefix+"root.", want)
}

// ExpectNewServersConf checks that the configuration is again that of a new server.
func (h *Harness) ExpectNewServersConf() {
	h.T.Helper()
	h.ExpectStored("", map[string]string{api.ConfPrefix + "root.queues": "default", api.ConfPrefix + "root.default.capacity": "1w"})
}

// IsConfWrite reports whether r changes the scheduler's configuration.
func IsConfWrite(r *http.Request) bool {
	return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/scheduler-conf")
}

// AddQueues puts root.a and root.b beside root.default, and sets global keys.
func (h *Harness) AddQueues(global api.Entries) {
	h.T.Helper()
	if h.HadoopUser != "" && global == nil {
		return // the shared Hadoop cluster has both
	}
	h.EditConf(api.ConfUpdate{
		Add: []api.QueueUpdate{
			{Path: "root.a", Params: api.Entries{"capacity": "1w"}}, {Path: "root.b", Params: api.Entries{"capacity": "1w"}},
		},
		Global: global,
	})
}

// RunQueueImport runs `rmserver queue import` from the given binary, and returns what it prints.
func RunQueueImport(t *testing.T, binary string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), binary, append([]string{"queue", "import"}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// QueueKey returns the full name of a queue's key.
func QueueKey(queue, key string) string { return api.ConfPrefix + queue + "." + key }
