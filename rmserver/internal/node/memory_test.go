package node

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// memory sets the limit, and adds hold.sh, which holds as many MB as its argument says until it is killed.
func memory(mb int64) func(*job) {
	return func(j *job) {
		j.Size.MemoryMB = mb
		j.Launch.Files = api.Entries{"hold.sh": `dd if=/dev/zero bs=$(($1 * 1048576)) count=1 | sleep 600`}
	}
}

func wantMemoryKill(t *testing.T, end api.ContainerReport, wantLimit int) {
	t.Helper()
	var used, limit int
	_, text, _ := strings.Cut(end.Diagnostics, "it used ")
	_, err := fmt.Sscanf(text, "%d MB of memory, with a limit of %d MB", &used, &limit)
	if err != nil || limit != wantLimit || used < limit || used > 2*limit {
		t.Errorf("the diagnostics are %q, want the limit of %d MB and the use", end.Diagnostics, wantLimit)
	}
}

func TestContainerOverItsMemoryIsKilledWithoutGraceAndAlone(t *testing.T) {
	h := newHarness(t)
	h.start()
	modest := h.launch("sh hold.sh 20", memory(64))
	h.awaitStart(modest)
	// Neither process is over the limit by itself.
	greedy := h.launch("trap '' TERM; sh hold.sh 40 & sh hold.sh 40; echo survived", memory(64))
	wantMemoryKill(t, h.awaitEnd(greedy, 137, api.StopMemory), 64)
	h.stop(modest)
	h.awaitEnd(modest, 143, api.StopOrdered)
}

func TestKillFromElsewhereIsNotAttributedToMemory(t *testing.T) {
	h := newHarness(t)
	h.start()
	h.awaitEnd(h.launch("kill -KILL $$", memory(64)), 137, "")
}
