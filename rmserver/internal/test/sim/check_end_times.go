package sim

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// checkEndTimes looks at the applications that have just finished. None ends before its
// processes, and a plain command that succeeds ends with the last of them, whenever that was reported.
func (w *world) checkEndTimes(now int64, changed *record.Batch) {
	for i := range changed.Apps {
		a := w.disk.apps[changed.Apps[i].ID]
		if a.Finished == 0 {
			continue
		}
		earliest := max(a.Submitted, a.Attempts[len(a.Attempts)-1].Started)
		for j := range a.containers {
			if ctr := &a.containers[j]; ctr.Ordered {
				earliest = max(earliest, ctr.Finished)
			}
		}
		endsWithProcesses := !a.spec.Master && a.Outcome.Reason == string(api.EndSucceeded)
		if a.Finished < earliest || endsWithProcesses && a.Finished != earliest {
			w.fail(EndTimes, "%v ends as %s at %d, and its last process at %d", a.ID, a.Outcome.Reason, a.Finished, earliest)
		}
		if now-a.Finished > second {
			w.note("end that was reported late", a.ID)
		}
	}
}
