//go:build all

package webui_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestEachFileInTheLogDirHasATab(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	issued, err := s.Client.NewApplication(t.Context())
	check(t, err)
	more := filepath.Join(t.TempDir(), "more")
	sub := api.Submission{ID: issued.ID, Size: api.Size{MemoryMB: 64, VCores: 1}}
	sub.Launch.Commands.Command = `cd <LOG_DIR>; touch job.err; echo started >job.log
		until [ -e ` + more + ` ]; do sleep 0.1; done; echo result >'part #1'`
	body, _ := json.Marshal(sub) // the client would keep <LOG_DIR> from being expanded
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+api.BasePath+"/apps", bytes.NewReader(body))
	check(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Content-Type": {"application/json"}}
	reply, err := http.DefaultClient.Do(request)
	check(t, err)
	check(t, reply.Body.Close())

	const tabs = `nav[aria-label="Log"] a`
	b := signedIn(t, s, "/apps/"+issued.ID)
	b.waitForElements(tabs, "job.log", "job.err")
	b.waitForElements(".log", "started\n")
	check(t, os.WriteFile(more, nil, 0o600))
	b.waitForElements(tabs, "job.log", "job.err", "part #1")
	b.activate("part #1")
	b.waitForElements(".log", "result\n")
	b.activate("job.err")
	b.waitForText("Nothing on job.err", "Try job.log.")
}
