package node

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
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

func ownedBy(user string) func(*job) { return func(j *job) { j.User = user } }

// runAndRetire returns when the container is among the retained ones.
func (h *harness) runAndRetire(user, command string) *job {
	h.tb.Helper()
	j := h.launch(command, ownedBy(user))
	h.awaitEnd(j, 0, "")
	rig.Eventually(h.tb, "it is retired", func() bool { return !exists(h.path("live", j.ID)) })
	return j
}

func (h *harness) awaitGone(parts ...string) {
	h.tb.Helper()
	rig.Eventually(h.tb, fmt.Sprint(parts, " is removed"), func() bool { return !exists(h.path(parts...)) })
}

func TestOverItsSizeRetentionTakesWorkBeforeLogsAndFromTheUserWhoHoldsMost(t *testing.T) {
	h := newHarness(t)
	h.cfg.RetentionBytes = 1_050_000
	stop := h.start()
	const write = "head -c 290000 /dev/urandom"
	bobs := h.runAndRetire("bob", "head -c 90000 /dev/urandom | tee file")
	firstWork, secondWork := h.runAndRetire("ana", write+" >file; echo kept"), h.runAndRetire("ana", write+" >file")
	stop()
	h.start()
	firstLog := h.runAndRetire("ana", write)
	h.awaitGone("retired", firstWork.ID, "work")
	if !exists(h.path("retired", secondWork.ID, "work", "file")) || !exists(h.path("retired", bobs.ID, "work", "file")) {
		t.Error("more was dropped than the limit asks for")
	}

	huge := h.runAndRetire("ana", "head -c 1100000 /dev/urandom >file; echo kept")
	h.awaitGone("retired", huge.ID, "work")
	if h.stdout(huge) != "kept\n" || h.stdout(firstWork) != "kept\n" || !exists(h.path("retired", secondWork.ID, "work")) {
		t.Error("a working directory that can never fit took others with it")
	}

	var last *job
	for range 3 {
		last = h.runAndRetire("ana", write)
	}
	h.awaitGone("retired", firstLog.ID)
	if len(h.stdout(bobs)) != 90000 || len(h.stdout(last)) != 290000 {
		t.Error("logs were dropped other than the oldest of the user who holds most")
	}
}

func TestOverItsCountRetentionTakesFromTheUserWhoHoldsMost(t *testing.T) {
	h := newHarness(t)
	cfg, err := h.cfg.withDefaults()
	if err != nil {
		t.Fatal(err)
	}
	cleaner := newRetentionCleaner(containersIn(cfg.DataDir), nil, nil, cfg, cfg.Log)
	cleaner.maxCount = 5
	// The records of release 0.1.0 name no user.
	users := []string{1: "", 2: "", 3: "", 4: "bob", 5: "ana", 6: "ana", 7: "ana", 8: "ana", 9: "ana"}
	for _, n := range []int{7, 2, 9, 4, 1, 6, 3, 8, 5} {
		id, ended := containerID(n), time.Now().Add(time.Duration(n-10)*time.Minute)
		record := fmt.Sprintf(`{"id":%q,"ended":%q,"user":%q}`, id, ended.Format(time.RFC3339), users[n])
		record = strings.Replace(record, `,"user":""`, "", 1)
		dir := h.path("retired", id)
		err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/record", []byte(record), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		cleaner.retain(id)
	}
	cleaner.prune(t.Context())
	left, err := cleaner.dir.Retired()
	slices.Sort(left)
	if want := []string{containerID(2), containerID(3), containerID(4), containerID(8), containerID(9)}; !slices.Equal(left, want) {
		t.Errorf("left %v (%v), want %v", left, err, want)
	}
}
