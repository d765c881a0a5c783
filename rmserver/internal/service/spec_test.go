package service

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A submission that is read back can be sent again, and is then a repeat.
func FuzzSpecSurvivesTheRoundTrip(f *testing.F) {
	f.Add([]byte(`{"application-id":"application_1_0001","application-name":"n","application-type":"t","queue":"q","priority":2,
		"resource":{"memory":64,"vCores":2},"application-tags":{"tag":["B","a","b"]},"graceSeconds":1.5,"instances":3,
		"max-app-attempts":2,"app-node-label-expression":"gpu","locality":{"nodes":["n1"]},
		"am-container-spec":{"commands":{"command":"true"},"files":{"entry":[{"key":"a/b","value":"c"}]},
		"local-resources":{"entry":[{"key":"lib","value":{"resource":"file:///a","type":"FILE","visibility":"PUBLIC"}}]}},
		"timeouts":{"timeout":[{"type":"run_time","totalSeconds":5},{"type":"LIFETIME","totalSeconds":60}]}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		sub := DefaultSubmission()
		if json.Unmarshal(body, &sub) != nil || sub.Validate() != nil {
			return
		}
		spec := specFromSubmission(&sub, "ana").WithoutSecrets()
		readBack := submissionFromSpec(spec)
		readBack.ID = sub.ID
		if diff := cmp.Diff(spec, specFromSubmission(&readBack, "ana"), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-first +repeat):\n%s", body, diff)
		}
	})
}
