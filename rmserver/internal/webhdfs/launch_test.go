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
	return u.submitWith(id, command, hadooppb.StringLocalResourceMap{Key: "job.jar", Value: resource})
}

func (u *user) submitWith(id, command string, resources ...hadooppb.StringLocalResourceMap) error {
	request := hadooppb.SubmitApplicationRequest{ApplicationSubmissionContext: hadooppb.ApplicationSubmissionContext{
		ApplicationID:  hadooppb.NewApplicationID(must(api.ParseAppID(id))(u.t)),
		Resource:       hadooppb.NewResource(api.Size{MemoryMB: 128, VCores: 1}),
		MaxAppAttempts: 1,
		AMContainerSpec: hadooppb.ContainerLaunchContext{
			Command:        []string{command},
			Environment:    []hadooppb.StringStringMap{{Key: "JAVA_HOME", Value: "/unused"}},
			LocalResources: resources,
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

func TestStagedDirectoryArrivesUnderItsNameOrWithAStarInTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	ana, out := newUser(t, s, "ana"), filepath.Join(t.TempDir(), "out")
	id, dir := ana.newApp()
	for _, name := range []string{"libjars/a.jar", "libjars/b.jar", "data/deep/c", "data2/d", "b.jar"} {
		ana.write(dir+"/"+name, []byte(name+" ")).is(http.StatusCreated)
	}
	type named = hadooppb.StringLocalResourceMap
	staged := func(name, path string) named { return named{Key: name, Value: ana.resource(dir + "/" + path)} }
	var many []named
	for i := range 101 {
		many = append(many, staged(fmt.Sprint(i), "data"))
	}
	for words, resources := range map[string][]named{
		"more than 100 directories":  many,
		"needs it to be a directory": {staged("x/*", "data"), staged("deep", "b.jar")},
	} {
		if err := ana.submitWith(id, "true", resources...); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("got %v, want a refusal with %q", err, words)
		}
	}

	err := ana.submitWith(id, fmt.Sprintf("cat *.jar in/*/* >%[1]s.new && mv %[1]s.new %[1]s", out),
		staged("libjars/*", "libjars"), staged("in", "data"), staged("b.jar", "b.jar"))
	equal(t, "the submission", err, nil)
	var text []byte
	rmtest.Eventually(t, "the container to read its files", func() bool {
		text, err = os.ReadFile(out)
		return err == nil
	})
	equal(t, "what it read", string(text), "libjars/a.jar b.jar data/deep/c ")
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

	const archive = 1
	type resource = hadooppb.LocalResource
	for _, c := range []struct {
		words  string
		change func(*resource)
	}{
		{"has changed", func(r *resource) { r.Timestamp-- }},
		{"has changed", func(r *resource) { r.Size++ }},
		{"is not staged", func(r *resource) { *r = ben.resource(dir + "/ben.jar") }},
		{"for another application", func(r *resource) { *r = ana.resource(otherDir + "/job.jar") }},
		{"is a directory", func(r *resource) { r.Resource.File, r.Type = dir, archive }},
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
