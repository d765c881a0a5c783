package provider_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the first seed of TestRandomEditsSettleAndRunNoJobTwice")
	seedCount  = flag.Uint64("seeds", 3, "how many seeds it tries")
	seedRounds = flag.Int("rounds", 12, "how many applies it makes with each")
)

// seededHistory is more than can end in one apply, so that no job is forgotten while Terraform waits for it.
const seededHistory = 2*maxJobs + 1

// seededNode has the resources for every job under any maximum that the queues get.
var seededNode = api.Size{MemoryMB: 1 << 16, VCores: 256}

// TestRandomEditsSettleAndRunNoJobTwice edits a configuration and, behind
// Terraform's back, the server, which it also restarts and hides behind a gateway
// that goes wrong during the applies. After every apply the next plan must be empty,
// the server must be as configured, and each job must have run exactly as often
// as the edits asked for. To try other histories:
//
//	go test ./provider -run RandomEdits -seed 100 -seeds 50
func TestRandomEditsSettleAndRunNoJobTwice(t *testing.T) {
	t.Parallel()
	for i := range *seedCount {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			r := newSeededRun(t, seed)
			for round := range *seedRounds {
				r.round(round)
				if t.Failed() {
					return
				}
			}
			r.destroy()
		})
	}
}

// seededRun is the history of one seed.
type seededRun struct {
	*acctest.Harness
	seededConfig
	terraform *acctest.Workspace
	gateway   *faultyGateway
	rand      *rand.Rand
	history   []string
}

func newSeededRun(t *testing.T, seed uint64) *seededRun {
	h := acctest.New(t, rmtest.Options{Binary: rmtest.Build(t), KeepFinished: seededHistory, NodeSize: seededNode})
	r := &seededRun{
		Harness:      h,
		seededConfig: seededConfig{queues: map[string]choices{defaultQueue: {}}, theirID: h.SubmitOutside("theirs", acctest.LongSleep)},
		terraform:    acctest.EmptyWorkspace(t),
		gateway:      &faultyGateway{restarts: make(chan struct{}, 1)},
		rand:         rand.New(rand.NewPCG(seed, 0)),
	}
	h.Intercept(r.gateway.serve)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("The history of seed %d:\n%s\n\nThe last configuration:\n%s\nTo repeat it: go test ./provider -run RandomEdits "+
				"-seed %[1]d -seeds 1 -rounds %[4]d",
				seed, strings.Join(r.history, "\n"), r.hcl(), *seedRounds)
		}
	})
	return r
}

func (r *seededRun) record(format string, args ...any) {
	r.history = append(r.history, "  "+fmt.Sprintf(format, args...))
}

func (r *seededRun) round(n int) {
	r.history = append(r.history, fmt.Sprint("round ", n))
	if n == 0 {
		for range 3 {
			r.growTree()
			r.addJob()
		}
	} else {
		r.mutate(outsideMutations, 4)
		r.mutate(treeMutations, 1)
		r.mutate(configMutations, 10)
	}
	r.terraform.Configure(r.hcl() + r.patientProviderBlock() + acctest.RequiredProviders)

	if r.rand.IntN(3) > 0 {
		r.record("apply")
		r.runWithFaults("apply -auto-approve", "apply -auto-approve")
	} else {
		r.record("plan")
		r.terraform.Run("plan -out=saved")
		r.mutate(lateMutations, 3)
		r.record("apply the plan")
		r.runWithFaults("apply saved", "apply -auto-approve")
	}
	r.recordApply()
	r.terraform.ExpectEmptyPlan()
	r.expectRuns()
	r.expectServerAsConfigured()
}

// patientProviderBlock allows for a restart that is slow on a busy machine.
func (r *seededRun) patientProviderBlock() string {
	return acctest.ProviderBlock(fmt.Sprintf("endpoints = [%q]\ntoken_file = %q", r.Endpoint, r.TokenFile), `failover_timeout = "2m"`)
}

// recordApply works out what the apply should have done to each job, checks its
// id against that, and waits until a job that was submitted has run.
func (r *seededRun) recordApply() {
	ids := r.terraform.IDs()
	for _, j := range r.jobs {
		switch id := ids[j.label]; {
		case j.removed:
			r.expectEnded(j)
			j.liveIn = ""
		case j.runsAgain() != (id != j.id):
			r.T.Fatalf("%s was %q and is %q; should it have run again: %v", j.label, j.id, id, j.runsAgain())
		case j.runsAgain():
			r.expectEnded(j)
			j.id, j.liveIn = id, cmp.Or(j.queue, defaultQueue)
			j.wantRuns += 1 + j.settings["instances"].value
			if j.settings["command"].value != commandSleeps {
				r.awaitEnd(id)
				j.liveIn = ""
			}
			rmtest.Eventually(r.T, j.label+" has run", func() bool { return j.marks.Count() >= j.wantRuns })
		case j.liveIn != "":
			j.liveIn = cmp.Or(j.queue, j.liveIn)
		}
		j.applied = maps.Clone(j.settings)
	}
}

func (r *seededRun) hasEnded(id string) bool {
	app, err := r.Client.App(r.T.Context(), id)
	if api.CodeOf(err) == api.CodeNotFound {
		return true
	}
	r.Must(err)
	return app.State.Ended()
}

func (r *seededRun) awaitEnd(id string) {
	rmtest.Eventually(r.T, id+" has ended", func() bool { return r.hasEnded(id) })
}

func (r *seededRun) expectEnded(j *seededJob) {
	if j.liveIn != "" && !r.hasEnded(j.id) {
		r.T.Errorf("%s has left %s running", j.label, j.id)
	}
}

func (r *seededRun) expectRuns() {
	for _, j := range r.jobs {
		j.marks.Expect(j.label+" ran", j.wantRuns)
	}
}

// expectServerAsConfigured asks the server itself, since a provider that saw no drift would also plan nothing.
func (r *seededRun) expectServerAsConfigured() {
	for _, j := range r.live() {
		r.expectLive(j.label, j.id, j.liveIn, j.settings, jobAttributes)
	}
	if r.timeoutResource != nil {
		r.expectLive("their job", r.theirID, defaultQueue, r.timeoutResource, timeoutResourceAttributes)
	}

	stored := r.Conf().Map()
	for _, queue := range append(r.paths(), api.RootQueue) {
		got := strings.FieldsFunc(stored[acctest.QueueKey(queue, "queues")], func(r rune) bool { return r == ',' })
		if want := r.children(queue); len(got) != len(want) {
			r.T.Errorf("%s has the children %v, want %v", queue, got, want)
		}
	}
	for queue, settings := range r.queues {
		for _, a := range queueAttributes {
			if got, want := stored[acctest.QueueKey(queue, a.key)], settings.of(a).onServer; got != want {
				r.T.Errorf("%s has %s = %q, want %q", queue, a.key, got, want)
			}
		}
	}
}

func (r *seededRun) expectLive(label, id, queue string, settings choices, attributes []attribute) {
	app, err := r.Client.App(r.T.Context(), id)
	r.Must(err)
	if app.State.Ended() || app.Queue != queue {
		r.T.Errorf("%s is %s in %s, want it live in %s", label, app.State, app.Queue, queue)
	}
	for _, a := range attributes {
		if want := settings.of(a).onServer; want != "" && a.shown(app) != want {
			r.T.Errorf("%s has the %s %s, want %s", label, a.name, a.shown(app), want)
		}
	}
}

func (r *seededRun) destroy() {
	r.history = append(r.history, "destroy")
	r.record("gateway: %s, from the first kill", startingHadoop.name)
	r.runWithFaults("destroy -auto-approve", "destroy -auto-approve",
		&fault{faultKind: startingHadoop, trigger: atKill, matches: 1, requests: 3})
	for _, j := range r.jobs {
		r.expectEnded(j)
	}
	r.expectRuns()
	r.expectLive("their job", r.theirID, defaultQueue, nil, nil)
	r.ExpectNewServersConf()
}
