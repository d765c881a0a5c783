package httpapi

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
)

// A body is taken, or refused with a code that makes it the caller's mistake.
func FuzzRequestBody(f *testing.F) {
	f.Add([]byte(`<?xml version="1.0" encoding="latin1"?><sched-conf><remove-queue>root.b</remove-queue>` +
		`<add-queue><queue-name>root.a</queue-name>` +
		`<params><entry><key>capacity</key><value>1w</value></entry></params></add-queue></sched-conf>`))
	f.Add([]byte(`{"update-queue":[{"queue-name":"root.a","params":{"entry":[{"key":"state","value":"STOPPED"}]}}],` +
		`"global-updates":{"entry":[{"key":"a"}]}}`))
	f.Add([]byte(`{"application-id":"application_1_0001","resource":{"memory":64,"vCores":1},` +
		`"application-tags":{"tag":["a"]},"graceSeconds":1.5,` +
		`"am-container-spec":{"commands":{"command":"true"},"files":{"entry":[{"key":"a/b","value":"c"}]},` +
		`"local-resources":{"entry":[{"key":"a","value":{"resource":"file:///a","type":"FILE","visibility":"PUBLIC"}}]}},` +
		`"timeouts":{"timeout":[{"type":"LIFETIME","totalSeconds":60}]}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		request := func() *http.Request { return withBody(httptest.NewRequest(http.MethodPut, "/", bytes.NewReader(body))) }
		_, confErr := readConfUpdate(request())
		var decoded hadoopjson.Submission
		subErr := readJSON(request(), &decoded)
		if subErr == nil {
			sub, _ := decoded.Split()
			subErr = sub.Validate()
		}
		for _, err := range []error{confErr, subErr} {
			if code := api.CodeOf(err); err != nil && (code == "" || statusOf(code) >= http.StatusInternalServerError) {
				t.Errorf("%q is refused as the server's own fault: %v", body, err)
			}
		}
	})
}
