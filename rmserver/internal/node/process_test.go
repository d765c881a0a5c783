package node

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func TestContainerGetsItsFilesAndEnvironment(t *testing.T) {
	h := newHarness(t)
	h.start()
	const text = "it's \"$HOME\"\n`two` lines"
	j := h.launch("./bin/run.sh", func(j *job) {
		j.Master = true
		j.Launch.Environment["TEXT"], j.Launch.Environment["HOME"] = text, "/elsewhere"
		j.Launch.Files = api.Entries{
			"bin/run.sh": "#!/bin/sh\ncat - data; printf '%s|' \"$TEXT\" $HOME $YARN_ENDPOINTS\n" +
				"echo one >&2; echo two >/dev/stderr; exit 3",
			"data": "données|",
		}
	})
	h.awaitEnd(j, 3, "")
	if got, want := h.stdout(j), "données|"+text+"|/elsewhere|"+h.url+"|"; got != want {
		t.Errorf("stdout is %q, want %q", got, want)
	}
	if got := string(h.log(j, api.Stderr, 0, 100).Data); got != "one\ntwo\n" {
		t.Errorf("stderr is %q", got)
	}
}

func TestContainerInheritsNothingPrivate(t *testing.T) {
	h := newHarness(t)
	private, err := os.Create(filepath.Join(h.scratch, "private"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = private.Close() }()
	h.spawn(private, private, private, private, private)
	j := h.launch(`for fd in 3 4 5 6 7 8 9; do (true >&$fd) 2>/dev/null && echo "has $fd"; done
		env | cut -d= -f1 | grep -vxE 'PWD|OLDPWD|SHLVL|_|RMSERVER_MARK' | sort | xargs
		[ "$LANG" != C ] && [ "$HOME" -ef . ] && [ "$LOCAL_DIRS" -ef . ] && [ "$USER" = "$(id -un)" ]`)
	h.awaitEnd(j, 0, "")
	if got := h.stdout(j); got != "HOME LANG LOCAL_DIRS LOGNAME PATH S USER\n" {
		t.Errorf("stdout is %q", got)
	}
}

func TestConcurrentLaunchesEachRunTheirOwnScript(t *testing.T) {
	h := newHarness(t)
	h.start()
	var jobs []*job
	for i := range 100 {
		jobs = append(jobs, h.launch("./run.sh", func(j *job) {
			j.Launch.Files = api.Entries{"run.sh": fmt.Sprintf("#!/bin/sh\nexit %d", i)}
		}))
	}
	for i, j := range jobs {
		h.awaitEnd(j, i, "")
	}
}

func TestSignalCountsAs128PlusItsNumber(t *testing.T) {
	h := newHarness(t)
	h.start()
	h.awaitEnd(h.launch("kill -INT 0; sleep 60"), 130, "")
}

func TestLaunchThatFailsIsReported(t *testing.T) {
	h := newHarness(t)
	h.start()
	end := h.awaitEnd(h.launch("true", func(j *job) { j.Launch.Files = api.Entries{"../outside": "x"} }), -1, "")
	wantContains(t, end.Diagnostics, "could not start")
	if end.StartedAgoMs != nil {
		t.Error("a start was reported")
	}
}

func TestStopLetsTheWholeGroupSaveItsWork(t *testing.T) {
	h := newHarness(t)
	h.start()
	j := h.launch(`(trap 'await go; echo saved; exit' TERM; echo >$S/ready; await never) & echo $$ >$S/shell; wait`)
	h.line("ready")
	shell := h.pid("shell")
	h.stop(j)
	rig.Eventually(t, "the shell has ended", func() bool { return !alive(shell) })
	h.touch("go")
	h.awaitEnd(j, 143, api.StopOrdered)
	wantContains(t, h.stdout(j), "saved")
}

func TestStopKillsAfterTheGracePeriod(t *testing.T) {
	h := newHarness(t)
	h.start()
	const period = 300 * time.Millisecond
	j := h.launch(`trap '' TERM; sleep 600 & echo $! >$S/child; wait`, grace(period))
	child := h.pid("child")
	began := time.Now()
	h.stop(j)
	h.awaitEnd(j, 137, api.StopOrdered)
	if took := time.Since(began); took < period {
		t.Errorf("killed after %v, within the grace period", took)
	}
	if alive(child) {
		t.Error("the child is alive")
	}
}

func TestChildrenDoNotOutliveTheShell(t *testing.T) {
	h := newHarness(t)
	h.start()
	j := h.launch(`trap '' TERM; sleep 600 & echo $! >$S/child; exit 4`, grace(50*time.Millisecond))
	h.awaitEnd(j, 4, "")
	if alive(h.pid("child")) {
		t.Error("the child is alive")
	}
}

func TestContainerThatCannotBeLaunchedAnyMoreEndsWithoutAProcess(t *testing.T) {
	h := newHarness(t)
	stopped := h.launch("echo >$S/ran", func(j *job) { j.Stop = true })
	late := h.launch("echo >$S/ran", func(j *job) { j.deadline = time.Now().Add(-time.Second) })
	unknown := h.launch("", func(j *job) { j.Launch = nil })
	h.start()
	h.awaitEnd(stopped, -1, api.StopOrdered)
	h.awaitEnd(late, -1, api.StopDeadline)
	wantContains(t, h.awaitEnd(unknown, -1, "").Diagnostics, "no record")
	if exists(filepath.Join(h.scratch, "ran")) {
		t.Error("a command ran")
	}
}

func TestLogKeepsItsNewestOutputWhileRunning(t *testing.T) {
	h := newHarness(t)
	h.cfg.MaxLogBytes = 1000
	h.start()
	j := h.launch(`i=10000; while [ $i -lt 12345 ]; do echo $i; i=$((i+1)); done; await never`)
	var all strings.Builder
	for i := 10000; i < 12345; i++ {
		fmt.Fprintln(&all, i)
	}
	size := int64(all.Len())
	rig.Eventually(t, "all output is in the log", func() bool { return h.log(j, api.Stdout, 0, 1).Size == size })

	got := h.log(j, api.Stdout, 0, size)
	if len(got.Data) < 750 || len(got.Data) > 1000 || string(got.Data) != all.String()[got.Offset:] {
		t.Errorf("kept %d bytes from %d: %q", len(got.Data), got.Offset, got.Data)
	}
	for _, c := range []struct{ offset, limit, from, to int64 }{
		{-12, 100, size - 12, size},
		{size - 700, 600, size - 700, size - 100},
		{size + 5, 100, size, size},
	} {
		got := h.log(j, api.Stdout, c.offset, c.limit)
		if got.Offset != c.from || string(got.Data) != all.String()[c.from:c.to] {
			t.Errorf("offset %d, limit %d: got %q from %d", c.offset, c.limit, got.Data, got.Offset)
		}
	}
	if got := h.log(j, api.Stderr, 0, 100); got.Size != 0 || got.Missing != "" {
		t.Errorf("an empty log reads as %+v", got)
	}
	wantContains(t, api.LogNames(h.log(j, "record", 0, 100).Files), "[stderr stdout]")
	wantContains(t, h.log(&job{WantedContainer: api.WantedContainer{ID: ".."}}, api.Stdout, 0, 100).Missing, "not a container id")
}

func TestDataDirectoryMayBeDeeperThanASocketAddress(t *testing.T) {
	h := newHarness(t)
	h.cfg.DataDir = filepath.Join(h.cfg.DataDir, strings.Repeat("deep ", 40))
	stop := h.start()
	j := h.launch("await go")
	h.awaitStart(j)
	stop()
	h.start()
	h.touch("go")
	h.awaitEnd(j, 0, "")
}

func TestKillAllLeavesNoProcess(t *testing.T) {
	h := newHarness(t)
	stop := h.start()
	h.launch(`trap '' TERM; sleep 600 & echo $! >$S/child; wait`)
	child := h.pid("child")
	stop()
	if err := KillAll(h.cfg.DataDir); err != nil {
		t.Fatal(err)
	}
	lock, err := fileutil.OpenLocked(h.path("supervisor.lock"))
	if alive(child) || err != nil {
		t.Fatalf("the container or its supervisor is still there: %v", err)
	}
	_ = fileutil.Unlock(lock)
}
