package httpapi_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// marked is a submission that writes to a file what became of its markers, and of text that only looks like one.
func (s *testServer) marked(file string, padding int) api.Submission {
	sub := s.submission(`test -d '<LOG_DIR>' && dir=log; printf '%s|' "$dir" '{{A}}<CPS>{{NONE}}' "$B" "$KEY" '{"a":{"b":"$A\n"}}' '{{ .A }}' >tmp` +
		`; echo >>tmp; mv tmp "$DIR/` + file + `"`)
	sub.Launch.Environment["A"], sub.Launch.Environment["B"] = "a", "{{A}}<CPS>$A`\"\\"
	sub.Launch.Environment["PADDING"] = strings.Repeat("p", padding)
	sub.Launch.Secrets = api.Entries{"KEY": "{{A}}", "SECRET_PADDING": strings.Repeat("s", padding)}
	return sub
}

func TestMarkersAreExpandedOnlyInARawSubmission(t *testing.T) {
	const (
		expanded = "log|a:|a:$A`\"\\|{{A}}|" + `{"a":{"b":"$A\n"}}|{{ .A }}|`
		verbatim = "|{{A}}<CPS>{{NONE}}|{{A}}<CPS>$A`\"\\|{{A}}|" + `{"a":{"b":"$A\n"}}|{{ .A }}|`
	)
	s := start(t, rmtest.Options{})
	raw, large, fromClient := s.marked("raw", 0), s.marked("large", 9001), s.marked("client", 0)
	s.do("POST", "/apps", raw).is(202)
	s.do("POST", "/apps", large).is(202)
	if err := s.Client.Submit(t.Context(), fromClient); err != nil {
		t.Fatal(err)
	}
	schedule := func(name string) api.Schedule {
		work := s.marked(name, 0)
		work.ID = ""
		return api.Schedule{Name: name, IntervalMs: 1000, Application: work}
	}
	s.putSchedule(schedule("raw-run")).is(200)
	must(s.Client.PutSchedule(t.Context(), schedule("client-run")))(t)
	const oldProvider = "terraform-provider-yarn/0.1.0 Terraform/1.5.7"
	s.do("POST", "/apps", s.marked("old-cli", 0), "User-Agent", "rmserver/0.1.0").is(202)
	s.do("PUT", "/schedules/old-run", map[string]any{"schedule": schedule("old-run")}, "User-Agent", oldProvider).is(200)

	for file, want := range map[string]string{
		"raw": expanded, "large": expanded, "raw-run": expanded, "client": verbatim, "client-run": verbatim,
		"old-cli": verbatim, "old-run": verbatim,
	} {
		equal(t, file, s.awaitFile(file), want)
	}
	for _, id := range []string{raw.ID, fromClient.ID} { // what is read back is a repeat
		s.do("POST", "/apps", s.get("/apps/"+id+"/submission").at("submission")).is(202)
	}
}

func TestRESTCannotMarkALaunchAsHadoops(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	body := `{"application-id":"` + s.submission("true").ID + `","resource":{"memory":64},
		"am-container-spec":{"commands":{"command":"true"},"hadoop":{}}}`
	s.do("POST", "/apps", body).refused(400, api.CodeInvalid, "hadoop")
}
