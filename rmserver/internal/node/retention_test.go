package node

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func TestRetentionSparesWhatTheServerHasNotAcknowledged(t *testing.T) {
	h := newHarness(t)
	h.cfg.Retention = time.Millisecond
	h.start()
	j := h.launch("await go; mkdir -p a/b; chmod -R a-w .; echo kept")
	h.awaitStart(j)
	var refused int
	h.change(func() {
		h.refuse = func(call string) *api.Error {
			if call != "heartbeat" {
				return nil
			}
			refused++
			return &api.Error{Code: api.CodeInternal}
		}
	})
	h.touch("go")
	h.edit(func() { delete(h.wanted, j.ID) })
	h.await("several reports were refused", func() bool { return refused > 4 })
	if missing := h.log(j, api.Stdout, 0, 10).Missing; missing != "" {
		t.Fatal(missing)
	}

	h.setOutage(false)
	rig.Eventually(t, "the directory is removed", func() bool {
		return !exists(h.path("live", j.ID)) && !exists(h.path("retired", j.ID))
	})
	wantContains(t, h.log(j, api.Stdout, 0, 10).Missing, "retention")
}

func TestRetentionDropsTheOldestWhenOverItsSize(t *testing.T) {
	h := newHarness(t)
	h.cfg.RetentionBytes = 25_000
	stop := h.start()
	run := func(command string) *job {
		j := h.launch("sleep 0.02; " + command) // file times are coarse
		rig.Eventually(t, "it is retired", func() bool { return exists(h.path("retired", j.ID)) })
		return j
	}
	const write = "head -c 10000 /dev/zero"
	first, second := run(write), run(write+" >file")
	stop()
	h.start()
	third := run(write)
	rig.Eventually(t, "the oldest is removed", func() bool { return !exists(h.path("retired", first.ID)) })

	huge := run("head -c 50000 /dev/zero >file; echo kept")
	rig.Eventually(t, "the working directory is removed", func() bool { return !exists(h.path("retired", huge.ID, "work")) })
	if h.stdout(huge) != "kept\n" || len(h.stdout(third)) != 10000 || !exists(h.path("retired", second.ID, "work", "file")) {
		t.Error("more was dropped than the limit asks for")
	}
}

func TestRetentionDropsTheOldestWhenOverItsCount(t *testing.T) {
	h := newHarness(t)
	h.cfg.Retention, h.cfg.RetentionBytes = DefaultRetention, DefaultRetentionBytes
	cleaner := newRetentionCleaner(containersIn(h.cfg.DataDir), h.cfg, h.cfg.Log)
	cleaner.maxCount = 2
	for _, n := range []int{2, 4, 1, 3} {
		record := h.path("retired", containerID(n), "record")
		_ = os.MkdirAll(h.path("retired", containerID(n)), 0o700)
		_ = os.WriteFile(record, nil, 0o600)
		if err := os.Chtimes(record, time.Time{}, time.Now().Add(time.Duration(n-10)*time.Minute)); err != nil {
			t.Fatal(err)
		}
		cleaner.retain(containerID(n))
	}
	cleaner.prune(t.Context())
	left, err := cleaner.dir.Retired()
	slices.Sort(left)
	if err != nil || !slices.Equal(left, []string{containerID(3), containerID(4)}) {
		t.Errorf("left %v, %v", left, err)
	}
}
