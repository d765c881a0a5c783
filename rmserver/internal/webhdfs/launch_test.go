package webhdfs_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// resource describes a staged file as a framework does.
func (u *user) resource(path string) hadooppb.LocalResource {
	const file, private = 2, 2
	status := u.stat(path)
	return hadooppb.LocalResource{
		Resource: hadooppb.URL{Scheme: "webhdfs", Host: "rmserver", Port: -1, File: path},
		Size:     status.Length, Timestamp: status.ModificationTime, Type: file, Visibility: private,
	}
}

// submit runs a command that has the resource as job.jar.
func (u *user) submit(id, command string, resource hadooppb.LocalResource) error {
	request := hadooppb.SubmitApplicationRequest{ApplicationSubmissionContext: hadooppb.ApplicationSubmissionContext{
		ApplicationID:  hadooppb.NewApplicationID(must(api.ParseAppID(id))(u.t)),
		Resource:       hadooppb.NewResource(api.Size{MemoryMB: 128, VCores: 1}),
		MaxAppAttempts: 1,
		AMContainerSpec: hadooppb.ContainerLaunchContext{
			Command:        []string{command},
			Environment:    []hadooppb.StringStringMap{{Key: "JAVA_HOME", Value: "/unused"}},
			LocalResources: []hadooppb.StringLocalResourceMap{{Key: "job.jar", Value: resource}},
		},
	}}
	return rpctest.Dial(u.t, u.server.URL, u.token).Call(rpctest.ClientProtocol, "submitApplication", request, nil)
}

func TestStagedFileReachesItsContainerAndGoesWhenTheApplicationIsKilled(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	ana, out := newUser(t, s, "ana"), t.TempDir()
	id, dir := ana.newApp()
	_, otherDir := ana.newApp()
	jar := randomBytes(200_003)
	ana.write(dir+"/job 1.jar", jar).is(http.StatusCreated)
	ana.write(otherDir+"/other", nil).is(http.StatusCreated)
	resource := ana.resource(dir + "/job 1.jar")
	command := fmt.Sprintf("cp job.jar container_tokens %[1]s && touch %[1]s/ready && sleep 600", out)
	submit := func() {
		if err := ana.submit(id, command, resource); err != nil {
			t.Fatal(err)
		}
	}
	submit()
	rmtest.Eventually(t, "the container to start", func() bool {
		_, err := os.Stat(filepath.Join(out, "ready"))
		return err == nil
	})
	equal(t, "the container's file is the staged one", string(must(os.ReadFile(filepath.Join(out, "job.jar")))(t)) == string(jar), true)
	submit() // a repeat

	container := &user{t: t, server: s, token: tokenIn(t, filepath.Join(out, "container_tokens"))}
	container.wantFile(dir+"/job 1.jar", jar)
	container.write(dir+"/COMMIT_STARTED", nil).is(http.StatusCreated)
	container.call("GET OPEN", otherDir+"/other", nil).throws("AccessControlException", "does not reach")
	container.write(otherDir+"/new", nil).throws("AccessControlException", "does not reach")
	equal(t, "what the container lists", container.list("/user/ana/.sparkStaging"), id)

	must(ana.rest.Kill(t.Context(), id))(t)
	awaitNoContentFiles(t, s)
	ana.call("GET GETFILESTATUS", dir, nil).throws("FileNotFoundException", "deleted when it ends")
	container.call("GET GETFILESTATUS", dir, nil).throws("AccessControlException", "has ended")
	ana.wantFile(otherDir+"/other", nil)
	submit() // a repeat, whose file has gone
}

func TestSubmissionIsRefusedUnlessItDescribesItsOwnStagedFile(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	ana, ben := newUser(t, s, "ana"), newUser(t, s, "ben")
	id, dir := ana.newApp()
	_, otherDir := ana.newApp()
	ana.write(dir+"/job.jar", []byte("jar")).is(http.StatusCreated)
	ana.write(otherDir+"/job.jar", []byte("jar")).is(http.StatusCreated)
	ben.write(dir+"/ben.jar", []byte("jar")).is(http.StatusCreated)

	type resource = hadooppb.LocalResource
	for _, c := range []struct {
		words  string
		change func(*resource)
	}{
		{"has changed", func(r *resource) { r.Timestamp-- }},
		{"has changed", func(r *resource) { r.Size++ }},
		{"is not staged", func(r *resource) { *r = ben.resource(dir + "/ben.jar") }},
		{"for another application", func(r *resource) { *r = ana.resource(otherDir + "/job.jar") }},
		{"is a directory", func(r *resource) { r.Resource.File = dir }},
		{"write file:///", func(r *resource) { r.Resource.File = "/apps/job.jar" }},
		{"is on webhdfs", func(r *resource) { r.Resource.Host = "namenode.example" }},
	} {
		r := ana.resource(dir + "/job.jar")
		c.change(&r)
		if err := ana.submit(id, "true", r); !strings.Contains(fmt.Sprint(err), c.words) {
			t.Errorf("got %v, want a refusal with %q", err, c.words)
		}
	}
	withPort := ana.resource(dir + "/job.jar")
	withPort.Resource.Port = 9870
	equal(t, "the submission", ana.submit(id, "true", withPort), nil)
}
