package node

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func resource(name string, typ api.ResourceType, url string) func(*job) {
	return func(j *job) {
		if j.Launch.LocalResources == nil {
			j.Launch.LocalResources = api.LocalResources{}
		}
		j.Launch.LocalResources[name] = api.LocalResource{URL: url, Type: typ}
	}
}

func TestResourcesAreInPlaceWhenTheCommandStarts(t *testing.T) {
	h := newHarness(t)
	h.start()
	if err := os.WriteFile(filepath.Join(h.scratch, "tool"), []byte("#!/bin/sh\necho ran"), 0o600); err != nil {
		t.Fatal(err)
	}
	tar := exec.Command("tar", "-C", h.scratch, "-czf", filepath.Join(h.scratch, "env.tgz"), "tool")
	if out, err := tar.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	j := h.launch("bin/tool; env/tool",
		resource("bin/tool", api.ResourceFile, "file://"+h.scratch+"/tool"),
		resource("env", api.ResourceArchive, "file://"+h.scratch+"/env.tgz"))
	h.awaitEnd(j, 0, "")
	if h.stdout(j) != "ran\nran\n" {
		t.Errorf("stdout is %q", h.stdout(j))
	}

	end := h.awaitEnd(h.launch("echo >$S/ran", resource("job.jar", api.ResourceFile, "file:///no/such.jar")), -1, "")
	wantContains(t, end.Diagnostics, `"job.jar": open /no/such.jar: no such file`)
	if end.StartedAgoMs != nil || exists(filepath.Join(h.scratch, "ran")) {
		t.Error("the command ran without its resource")
	}
}

func TestStalledDownloadDelaysNoOtherLaunchAndCanBeStopped(t *testing.T) {
	asked := make(chan struct{})
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(asked)
		<-r.Context().Done()
	}))
	t.Cleanup(web.Close)
	h := newHarness(t)
	h.start()
	j := h.launch("true", resource("slow", api.ResourceFile, web.URL+"/slow"))
	<-asked
	h.awaitEnd(h.launch("true"), 0, "")
	h.stop(j)
	wantContains(t, h.awaitEnd(j, -1, api.StopOrdered).Diagnostics, "before its process started")
}
