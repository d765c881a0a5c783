package node

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestSecondAgentIsRefusedUntilTheFirstIsClosed(t *testing.T) {
	h := newHarness(t)
	first, err := Open(h.cfg)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Open(h.cfg)
	wantContains(t, err, "another node is using the data directory")
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	h.start()
}

func TestOpenRefusesWhatItCannotUse(t *testing.T) {
	stored := func(text string) func(*Config) {
		return func(c *Config) { _ = os.WriteFile(filepath.Join(c.DataDir, stateName), []byte(text), 0o600) }
	}
	for want, misconfigure := range map[string]func(*Config){
		"run a newer rmserver":  stored(`{"format":2,"identity":{}}`),
		"is damaged":            stored(`{"form`),
		"cannot name a node":    func(c *Config) { c.Name = "a b" },
		"is not one node label": func(c *Config) { c.Label = "a,b" },
		"is not a size":         func(c *Config) { c.Size.MemoryMB = -1 },
		"is negative":           func(c *Config) { c.MaxLogBytes = -1 },
		"has no data directory": func(c *Config) { c.DataDir = "" },
	} {
		cfg := newHarness(t).cfg
		misconfigure(&cfg)
		_, err := Open(cfg)
		wantContains(t, err, want)
	}
}

func TestNameAndIdentityLastAsLongAsTheDataDirectory(t *testing.T) {
	h := newHarness(t)
	open := func(name string) *Agent {
		h.cfg.Name, h.cfg.Size = name, api.Size{VCores: 300}
		a, err := Open(h.cfg)
		if err != nil {
			t.Fatal(err)
		}
		_ = a.Close()
		return a
	}
	first, second := open("old-host"), open("")
	if second.name != "old-host" || second.registration != first.registration {
		t.Errorf("%s %+v came back as %s %+v", first.name, first.registration, second.name, second.registration)
	}
	if size := second.registration.Size; size.VCores != 300 || size.MemoryMB < 64 {
		t.Errorf("the size is %v", size)
	}
}

func TestMachineSizeHonoursControlGroups(t *testing.T) {
	machine := api.Size{MemoryMB: 4096, VCores: 8}
	for name, c := range map[string]struct {
		files map[string]string
		want  api.Size
	}{
		"none": {nil, machine},
		"version 2, limited by a parent": {map[string]string{
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "1073741824\n",
			"sys/fs/cgroup/a/b/cpu.max": "150000 100000\n", "sys/fs/cgroup/a/cpu.max": "max 100000\n",
		}, api.Size{MemoryMB: 1024, VCores: 2}},
		"version 1, mounted at the group": {map[string]string{
			"proc/self/cgroup":                            "4:memory:/docker/x\n2:cpu,cpuacct:/docker/x\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":  "536870912\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us":  "50000\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		}, api.Size{MemoryMB: 512, VCores: 1}},
		"version 1, unlimited": {map[string]string{
			"proc/self/cgroup":                           "4:memory:/\n2:cpu:/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
			"sys/fs/cgroup/cpu/cpu.cfs_quota_us":         "-1\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
		}, machine},
	} {
		root := fstest.MapFS{}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := withinCgroups(root, machine); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// refuseNext refuses the next n calls of one kind.
func (s *fakeServer) refuseNext(n int, call string, refusal api.Error) {
	s.change(func() {
		s.refuse = func(c string) *api.Error {
			if c != call || n == 0 {
				return nil
			}
			n--
			return &refusal
		}
	})
}

func TestRunEndsOnAPermanentRefusal(t *testing.T) {
	for _, c := range []struct {
		call string
		code api.Code
	}{{"register", api.CodeUnauthenticated}, {"register", api.CodeConflict}, {"heartbeat", api.CodeUnauthenticated}} {
		h := newHarness(t)
		h.refuseNext(1, c.call, api.Error{Code: c.code})
		a, err := Open(h.cfg)
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
		if err := a.Run(ctx); api.CodeOf(err) != c.code {
			t.Errorf("%s refused with %s: Run returned %v", c.call, c.code, err)
		}
		cancel()
	}
}

func TestAgentRegistersAgainAndReportsWhatWasRefused(t *testing.T) {
	for _, call := range []string{"heartbeat", "work"} {
		for _, code := range []api.Code{api.CodeNotRegistered, api.CodeStaleHeartbeat} {
			h := newHarness(t)
			h.start()
			j := h.launch("await go; exit 5")
			h.awaitStart(j)
			h.refuseNext(2, call, api.Error{Code: code})
			h.touch("go")
			h.awaitEnd(j, 5, "")
			h.await("there have been two more sessions", func() bool { return h.session == 3 })
		}
	}
}

func TestHeartbeatThatIsTooEarlyWaitsAndLosesNothing(t *testing.T) {
	h := newHarness(t)
	const wait = 200 * time.Millisecond
	var tries []time.Time
	h.refuse = func(call string) *api.Error {
		if call == "heartbeat" {
			tries = append(tries, time.Now())
			if len(tries) < 3 {
				return &api.Error{Code: api.CodeTooEarly, RetryAfterMs: wait.Milliseconds()}
			}
		}
		return nil
	}
	h.start()
	h.awaitEnd(h.launch("sleep 0.1; exit 6"), 6, "")
	h.await("idle heartbeats arrive", func() bool { return h.heartbeats >= 3 })
	h.change(func() {
		if first, second := tries[1].Sub(tries[0]), tries[2].Sub(tries[1]); first < wait || second < wait {
			t.Errorf("tried again after %v and %v", first, second)
		}
	})
}

func TestLowerEpochIsRefused(t *testing.T) {
	h := newHarness(t)
	stop := h.start()
	h.awaitConfirmed()

	h.change(func() { h.epoch-- })
	j := h.launch("true")
	var calls int
	h.change(func() {
		h.refuse = func(string) *api.Error {
			calls++
			return nil
		}
	})
	h.await("the agent tries again", func() bool { return calls > 10 })
	stop()
	h.start()
	h.await("the next agent tries again", func() bool { return h.session > 3 })
	if exists(h.path("live", j.ID)) || exists(h.path("retired", j.ID)) {
		t.Fatal("a former server's launch was carried out")
	}

	h.change(func() { h.epoch += 2 })
	h.awaitEnd(j, 0, "")
}

func TestContainerThatTheServerNoLongerListsIsStopped(t *testing.T) {
	h := newHarness(t)
	stop := h.start()
	j := h.launch("await never")
	h.awaitStart(j)
	stop()
	h.edit(func() { delete(h.wanted, j.ID) })
	h.start()
	h.awaitEnd(j, 143, api.StopOrdered)
}
