package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestSubmissionThatWasSavedOnWindowsRuns(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	const body = `{"application-id": %q, "resource": {"memory": 256, "vCores": 1}, "am-container-spec": {
		"commands": {"command": "./run.sh\r\n"}, "files": {"entry": [{"key": "run.sh", "value": "#!/bin/sh\r\ntrue\r\n"}]}}}`
	for way := range rig.SavedOnWindows("") {
		issued, err := s.Client.NewApplication(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		saved := rig.SavedOnWindows(fmt.Sprintf(body, issued.ID))[way]
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+api.BasePath+"/apps", strings.NewReader(saved))
		req.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Content-Type": {"application/json"}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil || resp.Body.Close() != nil || resp.StatusCode != http.StatusAccepted {
			t.Fatalf("%s: got %+v, %v", way, resp, err)
		}
		var app api.App
		rig.Eventually(t, "the job ends", func() bool {
			app, _ = s.Client.App(t.Context(), issued.ID)
			return app.State.Ended()
		})
		if app.EndReason != api.EndSucceeded {
			t.Errorf("%s: the job ended as %s: %s", way, app.EndReason, app.Diagnostics)
		}
	}
}
