package am_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/am"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var small = api.Size{MemoryMB: 64, VCores: 1}

// TestMain lets a container run the example.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "example" {
		Example()
		return
	}
	os.Exit(m.Run())
}

// application is one that has an ApplicationMaster, on a real server.
type application struct {
	*rmtest.Server
	t    *testing.T
	id   string
	file string // $FILE in the AM's container
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func submit(t *testing.T, command string) *application {
	a := &application{t: t, file: filepath.Join(t.TempDir(), "file"), Server: rmtest.Start(t, rmtest.Options{})}
	self, err := os.Executable()
	must(t, err)
	fresh, err := a.Client.NewApplication(t.Context())
	must(t, err)
	a.id = fresh.ID
	must(t, a.Client.Submit(t.Context(), api.Submission{ID: a.id, Master: true, Size: small, Launch: api.Launch{
		Commands: api.Commands{Command: command}, Environment: api.Entries{"SELF": self, "FILE": a.file},
	}}))
	return a
}

// register makes the test the AM: the real container only provides the environment.
func register(t *testing.T) (*application, *am.Master) {
	a := submit(t, `env | grep ^YARN_ >"$FILE.new"; mv "$FILE.new" "$FILE"; while [ -e "$FILE" ]; do sleep 0.05; done`)
	var env []byte
	rig.Eventually(t, "the AM's container runs", func() bool {
		env, _ = os.ReadFile(a.file)
		return len(env) > 0
	})
	for line := range strings.FieldsSeq(string(env)) {
		name, value, _ := strings.Cut(line, "=")
		t.Setenv(name, value)
	}
	m, err := am.Register(t.Context())
	must(t, err)
	t.Cleanup(m.Close)
	return a, m
}

// outcome lets the AM's container exit, and waits for the end.
func (a *application) outcome() (app api.App) {
	a.t.Helper()
	_ = os.Remove(a.file)
	rig.Eventually(a.t, "the application has ended", func() bool {
		var err error
		app, err = a.Client.App(a.t.Context(), a.id)
		must(a.t, err)
		return app.State.Ended()
	})
	return app
}

// expect returns the next event. The empty kind expects the AM to stop.
func expect(t *testing.T, m *am.Master, kind api.EventKind) (e api.Event) {
	t.Helper()
	select {
	case e = <-m.Events():
	case <-time.After(time.Minute):
		t.Fatalf("timed out waiting for %q", kind)
	}
	if e.Kind != kind {
		t.Fatalf("got %+v (%v), want %q", e, m.Err(), kind)
	}
	return e
}

func shell(command string) api.Launch { return api.Launch{Commands: api.Commands{Command: command}} }

func TestExampleRunsAsAMaster(t *testing.T) {
	a := submit(t, `exec "$SELF" example`)
	if app := a.outcome(); app.EndReason != api.EndSucceeded {
		t.Fatalf("the application ended as %+v", app)
	}
	attempts, err := a.Client.Attempts(t.Context(), a.id)
	must(t, err)
	containers, err := a.Client.Containers(t.Context(), a.id, attempts[0].ID)
	must(t, err)
	var all string
	for _, c := range containers {
		log, err := a.Client.Log(t.Context(), c.ID, api.Stdout, 0, 0)
		must(t, err)
		all += string(log.Data)
	}
	if all != "hello\nhello\nhello\n" {
		t.Errorf("the containers printed %q", all)
	}
}

func TestAsksGoByLabelAndLocality(t *testing.T) {
	a, m := register(t)
	a.AddNode(rmtest.Node{Name: "near", Size: api.Size{MemoryMB: 128, VCores: 1}})
	a.AddNode(rmtest.Node{Name: "special", Size: api.Size{MemoryMB: 1024, VCores: 1}, Label: "gpu"})
	must(t, a.Client.UpdateConf(t.Context(), api.ConfUpdate{Update: []api.QueueUpdate{
		{Path: "root", Params: api.Entries{"accessible-node-labels.gpu.capacity": "100"}},
		{Path: "root.default", Params: api.Entries{"accessible-node-labels": "gpu", "accessible-node-labels.gpu.capacity": "100"}},
	}}, 0))
	for node, kind := range map[string]am.Kind{
		"near":    {Size: small, Locality: api.Locality{Nodes: []string{"near"}}},
		"special": {Size: small, NodeLabel: "gpu"},
	} {
		ask, err := m.Ask(kind, 1)
		must(t, err)
		if e := expect(t, m, api.EventAllocated); e.NodeID != node || e.AskID != ask.ID() {
			t.Errorf("%+v was granted as %+v", kind, e)
		}
	}
}

func TestMasterSurvivesARestartOfTheServer(t *testing.T) {
	a, m := register(t)
	ask, err := m.Ask(am.Kind{Size: small}, 2)
	must(t, err)
	first, second := expect(t, m, api.EventAllocated), expect(t, m, api.EventAllocated)

	a.Stop()
	must(t, m.Launch(first.ContainerID, shell("exit 7")))
	a.Restart()
	if e := expect(t, m, api.EventCompleted); e.ContainerID != first.ContainerID || e.ExitStatus != 7 {
		t.Errorf("the launch ended as %+v", e)
	}
	must(t, m.Release(second.ContainerID))
	if e := expect(t, m, api.EventCompleted); e.ContainerID != second.ContainerID || e.ExitStatus != api.ExitAborted {
		t.Errorf("the release ended as %+v", e)
	}
	must(t, ask.More(1))
	expect(t, m, api.EventAllocated)
	must(t, m.Unregister(t.Context(), nil))
	if app := a.outcome(); app.EndReason != api.EndSucceeded {
		t.Errorf("the application ended as %+v", app)
	}
}

func TestRefusedHeartbeatStopsTheMasterWhichCanStillSayWhy(t *testing.T) {
	a, m := register(t)
	must(t, a.Client.UpdateConf(t.Context(), api.ConfUpdate{Update: []api.QueueUpdate{
		{Path: "root.default", Params: api.Entries{"maximum-allocation-mb": "512"}},
	}}, 0))
	_, err := m.Ask(am.Kind{Size: api.Size{MemoryMB: 1024, VCores: 1}}, 1)
	must(t, err)
	expect(t, m, "")
	if api.CodeOf(m.Err()) != api.CodeOverQueueLimit {
		t.Fatalf("the AM stopped with %v", m.Err())
	}
	must(t, m.Unregister(t.Context(), m.Err()))
	if app := a.outcome(); app.FinalStatus != api.StatusFailed || !strings.Contains(app.Diagnostics, "512") {
		t.Errorf("the application ended as %+v", app)
	}
}

func TestMasterOfAKilledApplicationStops(t *testing.T) {
	a, m := register(t)
	_, err := a.Client.Kill(t.Context(), a.id)
	must(t, err)
	expect(t, m, "")
	if api.CodeOf(m.Err()) != api.CodeAttemptOver {
		t.Errorf("the AM stopped with %v", m.Err())
	}
}
