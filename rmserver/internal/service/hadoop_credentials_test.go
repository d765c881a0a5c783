package service_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func (f *fixture) credential(t *testing.T, caller *auth.Caller, request api.HadoopCredentialRequest) api.HadoopCredential {
	t.Helper()
	credential, err := f.PutHadoopCredential(t.Context(), caller, "job", request)
	check(t, err)
	return credential
}

func (f *fixture) holderOf(t *testing.T, credential api.HadoopCredential) *auth.Caller {
	t.Helper()
	caller, err := f.AuthenticateHadoop(credential.Identifier, credential.Password, "rpc")
	check(t, err)
	return caller
}

func (f *fixture) wantRefused(t *testing.T, credential api.HadoopCredential, want string) {
	t.Helper()
	_, err := f.AuthenticateHadoop(credential.Identifier, credential.Password, "rpc")
	if api.CodeOf(err) != api.CodeUnauthenticated || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a refusal that says %q", err, want)
	}
}

// submitAs submits a small job, after edit has changed it.
func (f *fixture) submitAs(t *testing.T, caller *auth.Caller, edit func(*api.Submission)) (api.AppID, error) {
	t.Helper()
	fresh, err := f.NewApplication(t.Context(), caller)
	check(t, err)
	sub := service.DefaultSubmission()
	sub.ID, sub.Size.MemoryMB, sub.Launch.Commands.Command = fresh.ID, 64, "true"
	edit(&sub)
	return f.Submit(t.Context(), caller, &sub, service.HadoopOptions{})
}

func TestCredentialHasTheRightsOfItsTokenButMakesNoOther(t *testing.T) {
	f := newFixture(t)
	asBen, err := f.Authenticate(auth.Credentials{Token: "server", User: "ben"})
	check(t, err)
	for _, source := range []*auth.Caller{f.callers["ana"], f.callers["admin"], f.callers["server"], asBen} {
		holder := f.holderOf(t, f.credential(t, source, api.HadoopCredentialRequest{}))
		if holder.Kind() != source.Kind() || !reflect.DeepEqual(holder.Caller, source.Caller) {
			t.Errorf("the credential of %+v is taken for %+v", source, holder)
		}
		if _, err := f.PutHadoopCredential(t.Context(), holder, "job", api.HadoopCredentialRequest{}); api.CodeOf(err) != api.CodeForbidden {
			t.Errorf("the credential of %s renews itself: %v", source.User, err)
		}
	}
}

func TestCredentialIsAuditedAsItsTokenAndARenewalIsNot(t *testing.T) {
	f := newFixture(t)
	ana := f.callers["ana"]
	f.credential(t, ana, api.HadoopCredentialRequest{})
	holder := f.holderOf(t, f.credential(t, ana, api.HadoopCredentialRequest{ValidSeconds: 77}))
	_, err := f.Kill(t.Context(), holder, f.app, "")
	check(t, err)
	check(t, f.CancelHadoopCredential(t.Context(), ana, "job"))
	check(t, f.CancelHadoopCredential(t.Context(), ana, "job"))

	lines := slices.Collect(strings.Lines(f.audit.String()))
	wanted := []string{"test action=credential.put", "rpc action=application.kill", "test action=credential.cancel"}
	if !slices.EqualFunc(lines, wanted, func(line, want string) bool {
		return strings.Contains(line, "who.user=ana who.token="+ana.TokenID+" who.address="+want)
	}) {
		t.Errorf("got the audit lines %q, want %q", lines, wanted)
	}
}

func TestCredentialEndsWhenItExpiresIsCancelledOrLosesItsToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		ana := f.callers["ana"]
		first := f.credential(t, ana, api.HadoopCredentialRequest{})
		time.Sleep(api.DefaultCredentialValidity - time.Millisecond)
		f.holderOf(t, first)
		time.Sleep(time.Millisecond)
		f.wantRefused(t, first, "has expired")

		// Another user gets nothing from taking its name, and cannot cancel it.
		if bens := f.credential(t, f.callers["ben"], api.HadoopCredentialRequest{}); bytes.Equal(bens.Password, first.Password) {
			t.Error("ben got the password of ana's credential")
		}
		f.credential(t, ana, api.HadoopCredentialRequest{})
		check(t, f.CancelHadoopCredential(t.Context(), f.callers["ben"], "job"))
		f.holderOf(t, first)

		check(t, f.CancelHadoopCredential(t.Context(), ana, "job"))
		f.wantRefused(t, first, "was cancelled")

		f.credential(t, ana, api.HadoopCredentialRequest{})
		_, err := f.RevokeToken(t.Context(), f.callers["server"], ana.TokenID)
		check(t, err)
		f.wantRefused(t, first, "token "+ana.TokenID+" was revoked")
	})
}

func TestCredentialNeedsItsPasswordAndIsNoBearerToken(t *testing.T) {
	f := newFixture(t)
	credential := f.credential(t, f.callers["ana"], api.HadoopCredentialRequest{})
	for _, secret := range []string{
		string(credential.Password), hex.EncodeToString(credential.Password), base64.StdEncoding.EncodeToString(credential.Password),
		hadooptoken.FormatURL(hadooptoken.ForWebHDFS(credential.Identifier, credential.Password)[0]),
	} {
		if caller, err := f.Authenticate(auth.Credentials{Token: secret}); err == nil {
			t.Errorf("%q is the bearer token of %s", secret, caller.User)
		}
	}
	credential.Password = f.credential(t, f.callers["ben"], api.HadoopCredentialRequest{}).Password
	f.wantRefused(t, credential, "missing or wrong")

	container := f.ContainerToken(api.ContainerID{Attempt: api.AttemptID{App: f.app, Seq: 1}, Seq: 1}, "n1:1")
	f.wantRefused(t, api.HadoopCredential{Identifier: container.Identifier, Password: container.Password}, "missing or wrong")
}

func TestSubmissionGetsTheTimeoutsOfItsCredential(t *testing.T) {
	f := newFixture(t)
	timeout := func(typ api.TimeoutType, seconds float64) api.TimeoutSetting {
		return api.TimeoutSetting{Type: typ, TotalSeconds: &seconds}
	}
	request := api.HadoopCredentialRequest{GraceSeconds: new(0.0)}
	request.Timeouts.Timeout = []api.TimeoutSetting{timeout(api.Lifetime, 7001), timeout(api.QueueTime, 61.5)}
	holder := f.holderOf(t, f.credential(t, f.callers["ana"], request))
	id, err := f.submitAs(t, holder, func(sub *api.Submission) {
		sub.Timeouts.Timeout = []api.TimeoutSetting{timeout(api.Lifetime, 99), timeout(api.RunTime, 503)}
	})
	check(t, err)

	got, err := f.Submission(t.Context(), holder, id)
	check(t, err)
	want := []api.TimeoutSetting{timeout(api.Lifetime, 7001), timeout(api.QueueTime, 61.5), timeout(api.RunTime, 503)}
	if !reflect.DeepEqual(got.Timeouts.Timeout, want) || !reflect.DeepEqual(got.GraceSeconds, new(0.0)) {
		t.Errorf("the submission has %+v and the grace period %v", got.Timeouts, got.GraceSeconds)
	}
}

func TestBadRequestForACredentialNamesItsField(t *testing.T) {
	f := newFixture(t)
	unknownType := api.TimeoutSettings{Timeout: []api.TimeoutSetting{{Type: "NAP", TotalSeconds: new(1.0)}}}
	for want, c := range map[string]struct {
		name    string
		request api.HadoopCredentialRequest
	}{
		"cannot name a credential": {name: "a b"},
		"86401 is out of range":    {"job", api.HadoopCredentialRequest{ValidSeconds: 86_401}},
		"-1 is out of range":       {"job", api.HadoopCredentialRequest{ValidSeconds: -1}},
		"graceSeconds":             {"job", api.HadoopCredentialRequest{GraceSeconds: new(-1.0)}},
		"timeouts.timeout[0]":      {"job", api.HadoopCredentialRequest{Timeouts: unknownType}},
	} {
		if _, err := f.PutHadoopCredential(t.Context(), f.callers["ana"], c.name, c.request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// manifestOf returns what n1 is sent to start an application's first container.
func (f *fixture) manifestOf(t *testing.T, id api.AppID) api.LaunchManifest {
	t.Helper()
	manifest, err := f.LaunchManifest(t.Context(), f.callers["n1"], "n1", api.ContainerID{Attempt: api.AttemptID{App: id, Seq: 1}, Seq: 1})
	check(t, err)
	return manifest
}

func TestContainerGetsItsOwnTokensAndNotItsUsers(t *testing.T) {
	f := newFixture(t)
	ana := f.callers["ana"]
	_, err := f.RegisterNode(t.Context(), f.callers["n2"], "n2", api.NodeRegistration{ // it raises the AM limit, and takes no Hadoop job
		Identity: "n2", Size: api.Size{MemoryMB: 40_960, VCores: 40}, Isolation: api.IsolationOn,
	})
	check(t, err)
	credential := f.credential(t, ana, api.HadoopCredentialRequest{})
	sent := hadooptoken.File{Secrets: map[string][]byte{"spark": []byte("secret")}}
	sent.Add(hadooptoken.ForWebHDFS(credential.Identifier, credential.Password)...)
	sent.Add(api.HadoopToken{Identifier: []byte("ana"), Kind: "HDFS_DELEGATION_TOKEN", Service: "namenode:8020"})
	withTokens := func(file []byte) func(*api.Submission) {
		return func(sub *api.Submission) { sub.Master, sub.Launch.Hadoop = true, &api.HadoopLaunch{Credentials: file} }
	}
	if _, err := f.submitAs(t, ana, withTokens(sent.Bytes()[1:])); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("a token file that cannot be searched: %v", err)
	}
	id, err := f.submitAs(t, ana, withTokens(sent.Bytes()))
	check(t, err)

	launch := f.manifestOf(t, id).Hadoop
	got, err := hadooptoken.ParseFile(launch.Credentials)
	check(t, err)
	if aliases := slices.Sorted(maps.Keys(got.Tokens)); !slices.Equal(aliases, []string{"namenode:8020"}) || len(got.Secrets) != 1 {
		t.Errorf("the container gets the tokens %q and the secrets %q", aliases, got.Secrets)
	}
	holders := map[auth.Kind]*auth.Caller{}
	for _, token := range launch.Tokens {
		holder := f.holderOf(t, api.HadoopCredential{Identifier: token.Identifier, Password: token.Password})
		holders[holder.Kind()] = holder
	}
	if len(holders) != 2 || holders[auth.Master].Attempt.App != id || holders[auth.Staging].App != id {
		t.Fatalf("the server's tokens are those of %+v", holders)
	}
	check(t, f.Authorize(holders[auth.Staging], service.UsersAndContainers, service.Target{}))
	if err := f.Authorize(holders[auth.Staging], service.Users, service.Target{}); api.CodeOf(err) != api.CodeForbidden {
		t.Errorf("the staging token as a user's: %v", err)
	}
}

func TestWhatAJobSubmitsWithACredentialIsItsChild(t *testing.T) {
	f := newFixture(t)
	parent, err := f.submitAs(t, f.callers["ana"], func(sub *api.Submission) { sub.SubmitsApplications = true })
	check(t, err)
	job, err := f.Authenticate(auth.Credentials{Token: f.manifestOf(t, parent).Launch.Environment[api.EnvToken]})
	check(t, err)
	holder := f.holderOf(t, f.credential(t, job, api.HadoopCredentialRequest{}))
	child, err := f.submitAs(t, holder, func(*api.Submission) {})
	check(t, err)

	app, err := f.App(t.Context(), holder, child)
	check(t, err)
	if app.User != "ana" || app.Tags != api.ChildTag(parent) {
		t.Errorf("it belongs to %s, and has the tags %q", app.User, app.Tags)
	}
	if _, err := f.Kill(t.Context(), holder, f.app, ""); api.CodeOf(err) != api.CodeForbidden {
		t.Errorf("it kills another of its owner's applications: %v", err)
	}
}

func TestJobThatSubmitsReachesNoStagedFileOfItsOwnersOtherJobs(t *testing.T) {
	f := newFixture(t)
	ana := f.callers["ana"]
	parent, err := f.submitAs(t, ana, func(sub *api.Submission) { sub.SubmitsApplications = true })
	check(t, err)
	job, err := f.Authenticate(auth.Credentials{Token: f.manifestOf(t, parent).Launch.Environment[api.EnvToken]})
	check(t, err)
	const staging = "/user/ana/.sparkStaging/"
	others := staging + f.app.String() + "/job.py"
	check(t, f.StageFile(t.Context(), ana, others, false, strings.NewReader("private")))

	child, err := f.submitAs(t, job, func(sub *api.Submission) {
		check(t, f.StageFile(t.Context(), job, staging+sub.ID+"/job.py", false, strings.NewReader("step")))
	})
	check(t, err)
	_, err = f.StatStaged(t.Context(), job, staging+child.String()+"/job.py")
	check(t, err)

	_, _, openErr := f.OpenStaged(t.Context(), job, others)
	writeErr := f.StageFile(t.Context(), job, others, true, strings.NewReader("changed"))
	_, deleteErr := f.DeleteStaged(t.Context(), job, others, false)
	for what, err := range map[string]error{"reads": openErr, "overwrites": writeErr, "deletes": deleteErr} {
		if api.CodeOf(err) != api.CodeForbidden {
			t.Errorf("it %s another job's file: %v", what, err)
		}
	}
	if dirs, err := f.ListStaged(t.Context(), job, staging); err != nil || len(dirs) != 1 || dirs[0].Name != child.String() {
		t.Errorf("it lists %+v, %v; want only its child's directory", dirs, err)
	}
}
