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
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

var (
	rounds = flag.Int("rounds", 4, "how many rounds of faults to run on each store")
	seed   = flag.Uint64("seed", 0, "chooses the faults and the jobs, though not how they meet (default: at random)")
)

const (
	agents, clients = 3, 3
	// longestFault lets some faults outlast a lease, and others not.
	longestFault = lease + 1200*time.Millisecond
)

func TestFaultsLoseNothingAndRepeatNothing(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"bbolt", "etcd"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			tr := newTrial(t, newCluster(t, store).serve("--no-node", "--keep-finished=200").addAgents(agents))
			defer tr.report()
			for tr.counts["rounds"] < *rounds && !t.Failed() {
				if tr.round(); tr.counts["rounds"]%20 == 0 {
					t.Logf("%d rounds are done", tr.counts["rounds"])
				}
			}
		})
	}
}

// trial is a cluster that lives through all rounds.
type trial struct {
	*cluster
	t      *testing.T
	random *rand.Rand
	users  []way
	books  books

	counts map[string]int
	story  []string // the faults of this round
}

// way is how one client reaches the servers, and its queue.
type way struct {
	links            []*rig.Link
	endpoints, queue string
}

func newTrial(t *testing.T, c *cluster) *trial {
	chosen := *seed
	if chosen == 0 {
		chosen = rand.Uint64()
	}
	t.Logf("-seed=%d", chosen)
	tr := &trial{cluster: c, t: t, random: rand.New(rand.NewPCG(chosen, 0)), counts: map[string]int{"violations": 0}, books: newBooks()}
	var update api.ConfUpdate
	for i := range clients {
		w := way{queue: fmt.Sprint("root.client", i+1)}
		w.links, w.endpoints = c.links()
		tr.users = append(tr.users, w)
		update.Add = append(update.Add, api.QueueUpdate{Path: w.queue, Params: api.Entries{"capacity": "1w"}})
	}
	check(t, c.rm.UpdateConf(t.Context(), update, 0))
	return tr
}

func (tr *trial) report() {
	if tr.t.Failed() {
		tr.t.Logf("the last round had %s", strings.Join(tr.story, ", and "))
	}
	tr.counts["epochs"] = len(tr.books.epochs)
	for _, name := range slices.Sorted(maps.Keys(tr.counts)) {
		tr.t.Logf("%6d  %s", tr.counts[name], name)
	}
}

// round has the clients work through two faults, mends them, and checks the books.
func (tr *trial) round() {
	tr.counts["rounds"]++
	var working []*rig.Process
	for _, w := range tr.users {
		working = append(working, rig.Start(tr.t, "the client of "+w.queue, self(tr.t), "as-client", w.endpoints, w.queue, tr.dir, fmt.Sprint(tr.random.Uint64())))
	}
	for _, p := range working {
		rig.Eventually(tr.t, p.Name+" works", func() bool { return p.Output() != "" })
	}

	var faults sync.WaitGroup
	tr.story = nil
	for _, f := range tr.chooseFaults() {
		after, lasts := tr.upTo(700*time.Millisecond), tr.upTo(longestFault)
		tr.counts[f.kind]++
		tr.story = append(tr.story, fmt.Sprintf("%s (%s) after %v for %v", f.kind, f.target, after, lasts))
		faults.Go(func() {
			time.Sleep(after)
			f.begin()
			time.Sleep(lasts)
			f.end()
		})
	}
	faults.Wait()

	var heard []told
	for _, p := range working {
		p.Signal(syscall.SIGTERM)
	}
	for _, p := range working {
		rig.Eventually(tr.t, p.Name+" is done", func() bool {
			tr.checkAlive()
			_, exited := p.Exited()
			return exited
		})
		if p.Wait() != 0 {
			tr.t.Fatalf("%s failed", p.Name)
		}
		for line := range strings.Lines(p.Output()) {
			var what told
			check(tr.t, json.Unmarshal([]byte(line), &what))
			heard = append(heard, what)
		}
		p.Discard()
	}
	tr.audit(heard)
}

func (tr *trial) upTo(d time.Duration) time.Duration {
	return time.Duration(tr.random.Int64N(d.Milliseconds())) * time.Millisecond
}

// checkAlive holds that nothing ends by itself.
func (tr *trial) checkAlive() {
	var all []*rig.Process
	for _, s := range tr.servers {
		all = append(all, s.Process)
	}
	for _, a := range tr.agents {
		all = append(all, a.Process)
	}
	for _, p := range all {
		if _, exited := p.Exited(); !exited {
			continue
		}
		// A server that starts while etcd is away gives up after a while, and systemd would start it again.
		if !strings.HasSuffix(p.Output(), "the certificates suit it\n") {
			tr.t.Fatalf("%s has ended", p.Name)
		}
		check(tr.t, p.Start())
	}
}

type fault struct {
	kind, target string
	begin, end   func()
}

// chooseFaults returns one that hits the active server, and one that hits anything else.
func (tr *trial) chooseFaults() []fault {
	active, standby := tr.roles()
	first := tr.processFaults("the active server", active.Process)
	a, u := tr.agents[tr.random.IntN(agents)], tr.users[tr.random.IntN(clients)]
	second := slices.Concat(tr.processFaults("an agent", a.Process), linkFaults("an agent", a.Name, a.toServers...), linkFaults("a client", u.queue, u.links...))
	if standby != nil {
		first = append(first, linkFaults("the active server to etcd", active.Name, active.toEtcd)...)
		second = slices.Concat(second, tr.processFaults("the standby", standby.Process), tr.processFaults("etcd", tr.etcd.Process),
			linkFaults("the standby to etcd", standby.Name, standby.toEtcd))
	}
	return []fault{first[tr.random.IntN(len(first))], second[tr.random.IntN(len(second))]}
}

func (tr *trial) processFaults(role string, p *rig.Process) []fault {
	restart := func() {
		if err := p.Start(); err != nil {
			tr.t.Error(err)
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
		{"cut connections of " + role, name, each((*rig.Link).Cut), each((*rig.Link).Mend)},
		{"stalled connections of " + role, name, each((*rig.Link).Stall), each((*rig.Link).Mend)},
	}
}
