package executor

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// An agent adopts the containers of an older supervisor, and a supervisor reads the records
// of an older one. The JSON here is that of release 0.1.0: add to it, but change nothing.
func TestMessagesAndRecordsKeepTheirReleasedJSON(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	policy := StopPolicy{Grace: time.Second, Deadline: noon}
	const policyJSON = `"terms":{"graceNs":1000000000,"deadline":"2026-01-01T12:00:00Z"}`
	for _, c := range []struct {
		value any
		want  string
	}{{
		Order{ID: "c", StopPolicy: policy, Stop: api.StopOrdered, Forget: true},
		`{"id":"c",` + policyJSON + `,"stop":"ORDER","forget":true}`,
	}, {
		Launch{
			Command: "true", Environment: map[string]string{"A": "b"}, Files: map[string]string{"f": "g"},
			MaxLogBytes: 1, MemoryBytes: 2,
			Sandbox: Sandbox{Account: &Account{UID: 3, GID: 4, Groups: []uint32{5}}, WorkDir: "/w", Cgroup: "/c"},
		},
		`{"command":"true","environment":{"A":"b"},"files":{"f":"g"},"maxLogBytes":1,"memoryBytes":2,` +
			`"sandbox":{"account":{"uid":3,"gid":4,"groups":[5]},"workDir":"/w","cgroup":"/c"}}`,
	}, {
		record{
			Status: Status{
				ID: "c", StopPolicy: policy, Started: noon, Ended: noon,
				ExitCode: new(143), StoppedBy: api.StopOrdered, Diagnostics: "d", Revision: 1,
			},
			Group: group{ID: 2, Session: 3, Boot: "b", Mark: 4, Cgroup: "/c"},
		},
		`{"id":"c",` + policyJSON + `,"started":"2026-01-01T12:00:00Z","ended":"2026-01-01T12:00:00Z",` +
			`"exitCode":143,"stoppedBy":"ORDER","diagnostics":"d","revision":1,` +
			`"group":{"id":2,"session":3,"boot":"b","mark":4,"cgroup":"/c"}}`,
	}} {
		if got, err := json.Marshal(c.value); string(got) != c.want {
			t.Errorf("%T is encoded as\n%s (%v), want\n%s", c.value, got, err, c.want)
		}
	}
}
