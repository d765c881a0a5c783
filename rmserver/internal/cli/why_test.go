package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestWhyPrintsAdvice(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	server := forwardTo(t, s)
	id := strings.TrimSpace(rmtest.MustRun(t, "run", "--server", s.URL, "--token-file", s.TokenFile, "--detach", "--", "true"))

	for name, c := range map[string]struct {
		diagnosis api.Diagnosis
		want      string
	}{
		"of a server that gives only text": {api.Diagnosis{Remedy: "Add a node."}, "\nAdd a node.\n"},
		"with a user's name quoted": {
			api.Diagnosis{Remedies: []api.Remedy{{Kind: api.RemedySet, Settings: []api.Setting{{Key: "user.o'neil $x.limit", Value: "2"}}}}},
			`rmserver queue set 'user.o'\''neil $x.limit=2'` + "\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.diagnosis.Reason = api.ReasonNoNodes
			routes := http.NewServeMux()
			routes.Handle("/", server)
			routes.HandleFunc(api.BasePath+"/apps/{id}/diagnosis", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				_ = json.NewEncoder(w).Encode(map[string]any{"diagnosis": c.diagnosis})
			})
			gateway := httptest.NewServer(routes)
			defer gateway.Close()
			if got := rmtest.MustRun(t, "why", id, "--server", gateway.URL, "--token-file", s.TokenFile); !strings.Contains(got, c.want) {
				t.Errorf("%q is missing from:\n%s", c.want, got)
			}
		})
	}
}
