package service_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// fixture is a service without a front end, in which ana has an ApplicationMaster on the node n1.
type fixture struct {
	*service.Service
	audit   bytes.Buffer
	callers map[string]*auth.Caller
	app     api.AppID
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	ctx, log := t.Context(), slog.New(slog.DiscardHandler)
	st, err := store.Open(t.TempDir(), time.Now(), store.HistoryLimit{})
	check(t, err)
	m, err := manager.New(st, st.StartInfo().Epoch, cluster.Options{NodeTimeout: time.Hour, MasterTimeout: time.Hour}, log)
	check(t, err)
	var running sync.WaitGroup
	running.Go(func() { _ = m.Run(ctx) })
	t.Cleanup(func() {
		running.Wait()
		check(t, st.Close())
	})

	f := &fixture{callers: map[string]*auth.Caller{
		"nobody": nil,
		"forged": {Caller: api.Caller{User: "ana", Admin: true}},
	}}
	authCfg := auth.Config{ServerToken: "server", DefaultUser: "yarn", SystemGroups: func(string) []string { return nil }}
	f.Service = service.New(service.Config{
		Auth: authCfg, Log: log, RunsPerSecond: 1, Audit: slog.NewTextHandler(&f.audit, nil),
		HadoopRPC: api.HadoopRPC{Protection: api.RPCAuthentication},
	}, m, st)
	logIn := func(secret string) {
		f.callers[secret], err = f.Authenticate(auth.Credentials{Token: secret, Address: "test"})
		check(t, err)
	}
	logIn("server")
	for secret, token := range map[string]api.Token{
		"ana": {User: "ana"}, "ben": {User: "ben"}, "admin": {User: "olga", Admin: true}, "revoked": {User: "rob", Admin: true},
		"n1": {Node: "n1"}, "n2": {Node: "n2"},
	} {
		token.Hash = api.HashToken(secret)
		_, err = f.CreateToken(ctx, f.callers["server"], token)
		check(t, err)
		logIn(secret)
	}
	_, err = f.RevokeToken(ctx, f.callers["server"], f.callers["revoked"].TokenID)
	check(t, err)

	_, err = f.RegisterNode(ctx, f.callers["n1"], "n1", api.NodeRegistration{
		Identity: "n1", Size: api.Size{MemoryMB: 4096, VCores: 4}, Isolation: api.IsolationOn, Address: "n1:8041", JavaHome: "/java",
	})
	check(t, err)
	fresh, err := f.NewApplication(ctx, f.callers["ana"])
	check(t, err)
	sub := service.DefaultSubmission()
	sub.ID = fresh.ID
	sub.Master, sub.SubmitsApplications = true, true
	sub.Size.MemoryMB = 64
	sub.Launch.Commands.Command = "true"
	f.app, err = f.Submit(ctx, f.callers["ana"], &sub, service.HadoopOptions{})
	check(t, err)
	_, err = f.AwaitWork(ctx, f.callers["n1"], "n1", service.WorkPoll{Identity: "n1"})
	check(t, err)
	master := api.ContainerID{Attempt: api.AttemptID{App: f.app, Seq: 1}, Seq: 1}
	manifest, err := f.LaunchManifest(ctx, f.callers["n1"], "n1", master)
	check(t, err)
	attemptToken := manifest.Launch.Environment[api.EnvAttemptToken]
	f.callers["master"], err = f.AuthenticateMaster(api.AttemptID{App: f.app, Seq: 1}, auth.Credentials{Token: attemptToken})
	check(t, err)
	f.callers["submitter"], err = f.Authenticate(auth.Credentials{Token: manifest.Launch.Environment[api.EnvToken]})
	check(t, err)
	f.audit.Reset()
	return f
}

// call runs an operation on the fixture's application or node, with zero values for the other arguments.
func (f *fixture) call(ctx context.Context, operation string, caller *auth.Caller) error {
	attempt := api.AttemptID{App: f.app, Seq: 1}
	known := []any{ctx, caller, f.app, attempt, api.ContainerID{Attempt: attempt, Seq: 1}, "n1", io.Discard}
	method := reflect.ValueOf(f.Service).MethodByName(operation)
	var args []reflect.Value
	for param := range method.Type().Ins() {
		i := slices.IndexFunc(known, func(value any) bool { return reflect.TypeOf(value).AssignableTo(param) })
		switch {
		case i >= 0:
			args = append(args, reflect.ValueOf(known[i]))
		case param.Kind() == reflect.Pointer:
			args = append(args, reflect.New(param.Elem()))
		default:
			args = append(args, reflect.Zero(param))
		}
	}
	results := method.Call(args)
	err, _ := results[len(results)-1].Interface().(error)
	return err
}

// The test finds the operations by reflection, so it fails for a new one that lacks a row or a check.
func TestEveryOperationAuthorizesItsCaller(t *testing.T) {
	const admins = "server admin "
	allowed := map[string][]string{}
	for callers, operations := range map[string]string{
		admins:                   "Backup UpdateConf SetHeartbeatPolicy SetNodeState ResizeNode Tokens CreateToken RevokeToken",
		admins + "ana submitter": "Submission Kill Move SetPriority SetGrace SetManaged SetTimeout Log LogFiles Signal FailAttempt",
		admins + "ana ben":       "Schedule Schedules PutSchedule DeleteSchedule",
		admins + "ana ben submitter": `NewApplication NewHadoopApplication Submit App Apps AppStatus AppStatistics AppWait Diagnose Timeout Timeouts
			Attempt Attempts Container Containers Activities BulkActivities AppActivities Scheduler QueueWait
			Conf ConfVersion ValidateConf Node Nodes Queue QueueRights
			HeartbeatPolicy HeartbeatStatus ClusterMetrics MetricsSnapshot Trend PutHadoopCredential CancelHadoopCredential`,
		admins + "ana ben submitter staging": `StagingHome StatStaged ListStaged OpenStaged CheckStageFile StageFile
			MakeStagedDir DeleteStaged RenameStaged`,
		admins + "ana ben submitter n1 n2": "Info Whoami",
		"server n1":                        "RegisterNode NodeHeartbeat AwaitWork AwaitWholeWork LaunchManifest LaunchContent DeliverLogReply",
		"master": `RegisterMaster Allocate AwaitEvents UnregisterMaster
			RegisterHadoopMaster HadoopAllocate FinishHadoopMaster StartWorker StopWorker Worker`,
	} {
		for operation := range strings.FieldsSeq(operations) {
			allowed[operation] = strings.Fields(callers)
		}
	}
	notOperations := strings.Fields(`AuthMode Authenticate AuthenticateMaster Authorize Flow Principal LogDenial RecordTrend
		HadoopPassword AuthenticateHadoop NodeToken ContainerToken ContainerOfToken NodeAddress`)

	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel() // so that long polls return at once
	for method := range reflect.TypeFor[*service.Service]().Methods() {
		if slices.Contains(notOperations, method.Name) {
			continue
		}
		if allowed[method.Name] == nil {
			t.Errorf("%s has no row that says who may call it", method.Name)
			continue
		}
		for name, caller := range f.callers {
			f.audit.Reset()
			err := f.call(ctx, method.Name, caller)
			refused := api.CodeOf(err) == api.CodeUnauthenticated || api.CodeOf(err) == api.CodeForbidden
			if refused == slices.Contains(allowed[method.Name], name) || refused && f.audit.Len() > 0 {
				t.Errorf("%s as %s: got the error %v and the audit lines %q", method.Name, name, err, &f.audit)
			}
		}
	}
}

func TestOperationWritesItsOwnAuditLineOnce(t *testing.T) {
	f := newFixture(t)
	ana := f.callers["ana"]
	for range 2 { // the repeat changes nothing
		_, err := f.Kill(t.Context(), ana, f.app, "")
		check(t, err)
	}
	_, got, _ := strings.Cut(f.audit.String(), "msg=audit ")
	want := "who.user=ana who.token=" + ana.TokenID + " who.address=test action=application.kill target=" + f.app.String() +
		" before.state=ACCEPTED after.state=KILLING\n"
	if got != want {
		t.Errorf("got the audit lines %q, want %q", got, want)
	}
}

func TestUserWhoFillsTheAuditLogIsSlowedDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t) // which allows one run a second
		put := func(who string, times int) (took time.Duration) {
			began := time.Now()
			for i := range times {
				schedule := api.Schedule{Name: who, Cron: "@yearly", Paused: true, Application: service.DefaultSubmission()}
				schedule.Application.Size = api.Size{MemoryMB: 64, VCores: 1}
				schedule.Application.Launch.Commands.Command = "true"
				schedule.Application.Queue = strings.Repeat("q", 9_973+i)
				_, err := f.PutSchedule(t.Context(), f.callers[who], &schedule)
				check(t, err)
			}
			return time.Since(began)
		}
		took := put("ana", 11)
		allowed := int((took + time.Minute).Seconds()) * service.AuditBytesPerRun
		if written := f.audit.Len(); written > allowed*11/10 || written < allowed*9/10 {
			t.Errorf("%d bytes were written in %v, want about %d", written, took, allowed)
		}
		if others := put("ben", 1) + put("admin", 11); others > time.Second {
			t.Errorf("the others took %v", others)
		}
	})
}

func TestUsersLongReadsTakeATenthOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		for who, want := range map[string]time.Duration{"ana": 66 * time.Second, "admin": 7 * time.Second} {
			began := time.Now()
			for range 7 {
				service.LongRead(f.Service, f.callers[who], func(*cluster.Cluster, int64) { time.Sleep(time.Second) })
			}
			if took := time.Since(began); took != want {
				t.Errorf("seven reads of a second each took %s %v, want %v", who, took, want)
			}
		}
	})
}
