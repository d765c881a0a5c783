package node

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func expanded(j *job) { j.Expand = true }

func (h *harness) wantLogFiles(j *job, want string) {
	h.tb.Helper()
	if got := fmt.Sprint(h.log(j, "", 0, 0).Files); got != want {
		h.tb.Errorf("the logs are %s, want %s", got, want)
	}
}

func (h *harness) wantLog(j *job, name string, offset, limit int64, want string) {
	h.tb.Helper()
	if got := h.log(j, name, offset, limit); string(got.Data) != want || got.Missing != "" || got.Files != nil {
		h.tb.Errorf("%s from %d is %q (%s%v), want %q", name, offset, got.Data, got.Missing, got.Files, want)
	}
}

func TestFilesInTheLogDirAreReadWhileAContainerRunsAndAfter(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.start()
	j := h.launch(`printf early; printf 0123456789 ><LOG_DIR>/stdout; printf sys ><LOG_DIR>/syslog; echo >$S/written; await end`, expanded)
	check := func() {
		t.Helper()
		h.wantLogFiles(j, "[{prelaunch.out 5} {stdout 10} {syslog 3}]")
		h.wantLog(j, "prelaunch.out", 0, 100, "early")
		h.wantLog(j, "syslog", 0, 100, "sys")
		h.wantLog(j, api.Stdout, 3, 4, "3456")
		h.wantLog(j, api.Stdout, -3, 100, "789")
		h.wantLog(j, api.Stdout, -101, 2, "01")
		h.wantLog(j, api.Stdout, 11, 2, "")
	}
	h.line("written")
	h.await("the stream is captured", func() bool { return exists(h.path("live", j.ID, "stdout.0")) })
	h.wantLog(j, api.Stderr, 0, 100, "") // it may yet be written
	check()

	h.touch("end")
	h.awaitEnd(j, 0, "")
	check()
	wantContains(t, h.log(j, api.Stderr, 0, 100).Files, "syslog")
}

func TestAContainerWithAnEmptyLogDirHasItsStreams(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.start()
	j := h.launch(`test -d <LOG_DIR> && printf out`, expanded)
	h.awaitEnd(j, 0, "")
	h.wantLogFiles(j, "[{stderr 0} {stdout 3}]")
	h.wantLog(j, api.Stderr, 0, 100, "")
}

func TestOnlyPlainFilesInTheLogDirAreLogs(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.start()
	j := h.launch(`echo private >$S/private; cd <LOG_DIR>; mkfifo pipe; mkdir dir; echo >dir/nested
		ln -s $S/private outside; ln -s ../record beside; printf 1 >plain`, expanded)
	h.awaitEnd(j, 0, "")
	h.wantLogFiles(j, "[{plain 1}]")
	for _, name := range []string{"pipe", "dir", "dir/nested", "outside", "beside", "../record"} {
		if got := h.log(j, name, 0, 100); len(got.Data) > 0 || len(got.Files) != 1 {
			t.Errorf("%s reads as %+v", name, got)
		}
	}
}

func TestAFileInTheLogDirPastItsLimitIsReadFromItsOldestByte(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	h.cfg.MaxLogBytes = 64<<10 + 7
	h.start()
	j := h.launch(`seq 100000 ><LOG_DIR>/syslog`, expanded)
	h.awaitEnd(j, 0, "")
	got := h.log(j, "syslog", 0, 1<<20)
	text := string(got.Data)
	if got.Offset == 0 || got.Offset+int64(len(text)) != got.Size || strings.Contains(text, "\x00") || !strings.HasSuffix(text, "\n100000\n") {
		t.Errorf("read %d bytes from %d of %d, which begin with %.20q", len(text), got.Offset, got.Size, text)
	}
}
