package node

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

func ofAdmin(j *job) { j.User, j.Admin = "root", true }
func ofAna(j *job)   { j.User = "ana" }

func (s *fakeServer) awaitIsolation(want api.Isolation) {
	s.tb.Helper()
	s.await("the node claims the isolation "+string(want), func() bool { return s.session > 0 && s.registration.Isolation == want })
}

// This holds whether or not the machine has the means to isolate.
func TestNodeRefusesOrdinaryUsersWhileAnUnisolatedContainerRuns(t *testing.T) {
	h := newHarness(t)
	stop := h.start()
	h.awaitIsolation(api.IsolationWaived)
	earlier := h.launch("await go", ofAna)
	h.awaitStart(earlier)
	stop()

	h.cfg.Waived = false
	h.start()
	h.awaitIsolation(api.IsolationNone)
	wantContains(t, h.awaitEnd(h.launch("echo >$S/ran", ofAna), -1, api.StopNodeFault).Diagnostics, "--no-isolation")
	h.awaitEnd(h.launch("echo >$S/ran"), -1, "") // as from a server of 0.1.0
	h.awaitEnd(h.launch("test ! -e $S/ran", ofAdmin), 0, "")
	h.touch("go")
	h.awaitEnd(earlier, 0, "")
}

// releasedSupervisor speaks as a supervisor of release 0.1.0 does. Its containers run until they are stopped.
type releasedSupervisor struct {
	mu       sync.Mutex
	statuses []executor.Status
	launches []executor.Launch
}

func startReleasedSupervisor(h *harness, running ...*job) *releasedSupervisor {
	h.tb.Helper()
	check := func(err error) {
		if err != nil {
			h.tb.Fatal(err)
		}
	}
	short, err := os.MkdirTemp("/tmp", "socket") // the path of the test's is too long for an address
	check(err)
	h.tb.Cleanup(func() { check(os.RemoveAll(short)) })
	listener, err := net.Listen("unix", filepath.Join(short, "s"))
	check(err)
	h.tb.Cleanup(func() { _ = listener.Close() })
	check(os.MkdirAll(h.path(), 0o700))
	check(os.Symlink(listener.Addr().String(), h.path("supervisor.sock")))
	lock, err := fileutil.OpenLocked(h.path("supervisor.lock"))
	check(err)

	s := &releasedSupervisor{statuses: []executor.Status{}}
	for _, j := range running {
		s.apply(executor.Order{ID: j.ID})
	}
	go func() {
		defer func() { _, _ = listener.Close(), fileutil.Unlock(lock) }()
		for {
			conn, err := listener.Accept()
			if err != nil || !s.serve(conn) {
				return
			}
		}
	}()
	return s
}

// serve reports whether a container still runs when the agent has disconnected.
func (s *releasedSupervisor) serve(conn net.Conn) bool {
	defer conn.Close()
	in, out := json.NewDecoder(conn), json.NewEncoder(conn)
	for out.Encode(s.statuses) == nil {
		var orders []executor.Order
		if in.Decode(&orders) != nil {
			break
		}
		for _, o := range orders {
			s.apply(o)
		}
	}
	return slices.ContainsFunc(s.statuses, func(s executor.Status) bool { return !s.HasEnded() })
}

func (s *releasedSupervisor) apply(o executor.Order) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.statuses, func(s executor.Status) bool { return s.ID == o.ID })
	switch {
	case o.Forget && i >= 0:
		s.statuses = slices.Delete(s.statuses, i, i+1)
	case i >= 0 && o.Stop != "":
		s.statuses[i].Ended, s.statuses[i].ExitCode, s.statuses[i].StoppedBy = time.Now(), new(143), o.Stop
	case i < 0 && !o.Forget:
		s.statuses = append(s.statuses, executor.Status{ID: o.ID, Started: time.Now(), Revision: 1})
		if o.Launch != nil {
			s.launches = append(s.launches, *o.Launch)
		}
	}
}

func TestIdleSupervisorOfTheLastReleaseIsReplacedAtOnce(t *testing.T) {
	h := newHarness(t)
	startReleasedSupervisor(h)
	h.start()
	h.awaitEnd(h.launch("exit 5"), 5, "")
}

func TestSupervisorOfTheLastReleaseServesUntilItsContainersHaveEnded(t *testing.T) {
	h := newFetchHarness(t)
	earlier := h.launch("await never")
	released := startReleasedSupervisor(h.harness, earlier)
	h.start()
	later := h.launchWithFile("ana", "bin/file", h.offer("sleep 600", nil))
	h.awaitStart(later)
	released.mu.Lock()
	wantContains(t, released.launches[0].Files, "bin/file:sleep 600") // it knows no cache
	released.mu.Unlock()
	for _, j := range []*job{earlier, later} {
		h.stop(j)
		h.awaitEnd(j, 143, api.StopOrdered)
	}
	h.awaitEnd(h.launch("exit 5"), 5, "")
}

func TestOnlyAHomeDirectoryThatItsUserOwnsIsHidden(t *testing.T) {
	own := t.TempDir()
	if got := homeDirs(os.Geteuid(), "/", own, own+"/missing"); !slices.Contains(got, own) || slices.Contains(got, "/") {
		t.Errorf("the owner's are %q", got)
	}
	if got := homeDirs(os.Geteuid()+1, own); slices.Contains(got, own) {
		t.Errorf("another user's are %q", got)
	}
}
