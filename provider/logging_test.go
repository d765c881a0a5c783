package provider

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestLoggedBodyIsBoundedAndShowsOnlySafeJSON(t *testing.T) {
	const json, token = "application/json; charset=utf-8", "sesame"
	long := `"` + strings.Repeat("x", loggedBodyBytes-4)
	for _, c := range []struct{ contentType, body, want string }{
		{json, "", ""},
		{json, `{"a":1}` + "\n", `{"a":1}`},
		{json, `{"asks":[{"secret-environment":{"entry":[]}}]}`, `{"asks":[{"secret-environment":"***"}]}`},
		{json, `{"secret-environment":{"entry":[{"value":"cut of`, "(48 bytes, not shown)"},
		{json, long + token + `"`, long + fmt.Sprintf("***… (%d bytes in all)", loggedBodyBytes+4)},
		{"text/plain", `{"printed":"by a job"}`, "(22 bytes, not shown)"},
	} {
		if got := loggedBody(http.Header{"Content-Type": {c.contentType}}, []byte(c.body), token); got != c.want {
			t.Errorf("%.60q is logged as %q, want %q", c.body, got, c.want)
		}
	}
}

func TestLogMasksEveryKindOfCredential(t *testing.T) {
	const password = `op"en sesame`
	req := httptest.NewRequest(http.MethodGet, "/", nil)
	req.SetBasicAuth("ada", password)
	req.Header.Set("X-Hadoop-Delegation-Token", "delegated")
	quoted := fmt.Sprintf(`[%q,%q,"delegated"]`, req.Header.Get("Authorization"), password)
	if got := loggedBody(http.Header{"Content-Type": {"application/json"}}, []byte(quoted),
		credentialsOf(req)...); got != `["Basic ***","***","***"]` {
		t.Errorf("the log has %s", got)
	}
}
