//go:build all

package faults

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var (
	rounds = flag.Int("rounds", 4, "how many rounds of faults to run on each store")
	seed   = flag.Uint64("seed", 0, "chooses the faults and the jobs, though not their timing (default: at random)")
)

const (
	agents, clients = 3, 3
	// longestFault lets some faults outlast a lease, and others not.
	longestFault = minicluster.Lease + 1200*time.Millisecond
)

func TestFaultsLoseNothingAndRepeatNothing(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"bbolt", "etcd"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			var etcd *rig.Etcd
			if store == "etcd" {
				etcd = rig.StartEtcd(t)
			}
			c := startCluster(t, etcd, rmtest.Options{NoNode: true, KeepFinished: 200})
			addAgents(c, agents)
			ft := newFaultTest(t, c)
			defer ft.report()
			for ft.counts["rounds"] < *rounds && !t.Failed() {
				ft.round()
				if ft.counts["rounds"]%20 == 0 {
					t.Logf("%d rounds are done", ft.counts["rounds"])
				}
			}
		})
	}
}

// faultTest is a cluster that goes through all rounds of faults.
type faultTest struct {
	*minicluster.Cluster
	t       *testing.T
	random  *rand.Rand
	clients []clientSetup
	history history

	counts map[string]int
	faults []string // those of this round, in words
}

// clientSetup is the links and the queue of one client.
type clientSetup struct {
	links     []*rig.Link
	endpoints []string
	queue     string
}

func newFaultTest(t *testing.T, c *minicluster.Cluster) *faultTest {
	chosen := *seed
	if chosen == 0 {
		chosen = rand.Uint64()
	}
	t.Logf("-seed=%d", chosen)
	ft := &faultTest{
		Cluster: c, t: t, random: rand.New(rand.NewPCG(chosen, 0)),
		counts: map[string]int{"violations": 0}, history: newHistory(),
	}
	var update api.ConfUpdate
	for i := range clients {
		setup := clientSetup{queue: fmt.Sprint("root.client", i+1)}
		setup.links, setup.endpoints = c.NewLinks()
		ft.clients = append(ft.clients, setup)
		update.Add = append(update.Add, api.QueueUpdate{Path: setup.queue, Params: api.Entries{"capacity": "1w"}})
	}
	check(t, c.Client.UpdateConf(t.Context(), update, 0))
	return ft
}

func (ft *faultTest) report() {
	if ft.t.Failed() {
		ft.t.Logf("the last round had %s", strings.Join(ft.faults, ", and "))
	}
	ft.counts["epochs"] = len(ft.history.epochs)
	for _, name := range slices.Sorted(maps.Keys(ft.counts)) {
		ft.t.Logf("%6d  %s", ft.counts[name], name)
	}
}

// round has the clients work through two faults, ends them, and audits the result.
func (ft *faultTest) round() {
	ft.counts["rounds"]++
	var working []*rig.Process
	for _, setup := range ft.clients {
		working = append(working, rig.Start(ft.t, "the client of "+setup.queue, testBinary(ft.t),
			"as-client", strings.Join(setup.endpoints, ","), ft.TokenFile, setup.queue, ft.Dir, fmt.Sprint(ft.random.Uint64())))
	}
	for _, p := range working {
		rig.Eventually(ft.t, p.Name+" works", func() bool { return p.Output() != "" })
	}

	var injecting sync.WaitGroup
	ft.faults = nil
	for _, f := range ft.chooseFaults() {
		after, duration := ft.upTo(700*time.Millisecond), ft.upTo(longestFault)
		ft.counts[f.kind]++
		ft.faults = append(ft.faults, fmt.Sprintf("%s (%s) after %v for %v", f.kind, f.target, after, duration))
		injecting.Go(func() {
			time.Sleep(after)
			f.begin()
			time.Sleep(duration)
			f.end()
		})
	}
	injecting.Wait()

	var acks []ack
	for _, p := range working {
		p.Signal(syscall.SIGTERM)
	}
	for _, p := range working {
		rig.Eventually(ft.t, p.Name+" is done", func() bool {
			ft.checkAlive()
			_, exited := p.Exited()
			return exited
		})
		if p.Wait() != 0 {
			ft.t.Fatalf("%s failed", p.Name)
		}
		for line := range strings.Lines(p.Output()) {
			var a ack
			check(ft.t, json.Unmarshal([]byte(line), &a))
			acks = append(acks, a)
		}
		p.Discard()
	}
	ft.audit(acks)
}

func (ft *faultTest) upTo(d time.Duration) time.Duration {
	return time.Duration(ft.random.Int64N(d.Milliseconds())) * time.Millisecond
}

// checkAlive fails the test if a server or an agent has exited by itself.
func (ft *faultTest) checkAlive() {
	var all []*rig.Process
	for _, s := range ft.Servers {
		all = append(all, s.Process)
	}
	for _, a := range ft.Agents {
		all = append(all, a.Process)
	}
	for _, p := range all {
		if _, exited := p.Exited(); !exited {
			continue
		}
		// A server that starts while etcd is unreachable gives up after a while, and systemd would start it again.
		if !strings.HasSuffix(p.Output(), "the certificates suit it\n") {
			ft.t.Fatalf("%s has ended", p.Name)
		}
		check(ft.t, p.Start())
	}
}

type fault struct {
	kind, target string
	begin, end   func()
}

// chooseFaults returns one that hits the active server, and one that hits anything else.
func (ft *faultTest) chooseFaults() []fault {
	active, standby := ft.AwaitActive()
	first := ft.processFaults("the active server", active.Process)
	a := ft.Agents[ft.random.IntN(agents)]
	setup := ft.clients[ft.random.IntN(clients)]
	second := slices.Concat(ft.processFaults("an agent", a.Process), linkFaults("an agent", a.Name, a.ToServers...),
		linkFaults("a client", setup.queue, setup.links...))
	if standby != nil {
		first = append(first, linkFaults("the active server to etcd", active.Name, active.ToEtcd)...)
		second = slices.Concat(second, ft.processFaults("the standby", standby.Process), ft.processFaults("etcd", ft.Etcd.Process),
			linkFaults("the standby to etcd", standby.Name, standby.ToEtcd))
	}
	return []fault{first[ft.random.IntN(len(first))], second[ft.random.IntN(len(second))]}
}

func (ft *faultTest) processFaults(role string, p *rig.Process) []fault {
	restart := func() {
		if err := p.Start(); err != nil {
			ft.t.Error(err)
		}
	}
	return []fault{
		{"SIGKILL of " + role, p.Name, p.Kill, restart},
		{"SIGSTOP of " + role, p.Name, func() { p.Signal(syscall.SIGSTOP) }, func() { p.Signal(syscall.SIGCONT) }},
	}
}

func linkFaults(role, name string, links ...*rig.Link) []fault {
	each := func(f func(*rig.Link)) func() {
		return func() {
			for _, l := range links {
				f(l)
			}
		}
	}
	return []fault{
		{"cut connections of " + role, name, each((*rig.Link).Cut), each((*rig.Link).Heal)},
		{"stalled connections of " + role, name, each((*rig.Link).Stall), each((*rig.Link).Heal)},
	}
}
