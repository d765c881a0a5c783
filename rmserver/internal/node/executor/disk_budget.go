package executor

import (
	"fmt"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// The interval between two checks of a container's budget grows with the time that one takes,
// and with the number of containers, so that all checks use about a twentieth of a core.
const (
	minBudgetInterval, maxBudgetInterval = time.Second, 5 * time.Minute
	diskCostRatio                        = 20
)

// checkBudget stops a container that holds more than its budget, or else sets the time of the next check.
func (m *diskMonitor) checkBudget(w *diskWatch) {
	m.budgetWalk.Lock()
	defer m.budgetWalk.Unlock()
	began := time.Now()
	if w.logDir {
		m.dir.trimLogDir(m.dir.read(w.id))
	}
	held := m.measure(w)
	if held.hidden { // an honest chmod can get in the way once
		held = m.measure(w)
	}
	if diagnostics := explainExcess(held.total(), w.budget, held.hidden); diagnostics != "" {
		m.kill(w, diagnostics, nil)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched[w.ctr] == w {
		pause := time.Since(began) * diskCostRatio * time.Duration(len(m.watched))
		w.timer.Reset(min(max(pause, minBudgetInterval), maxBudgetInterval))
	}
}

// explainExcess is empty for a container that is within its budget.
func explainExcess(total, budget disk.Usage, hidden bool) string {
	switch {
	case total.Bytes > budget.Bytes:
		return fmt.Sprintf("The container was killed when it held %d MB of disk, with a limit of %d MB. "+
			"Write less, or raise the node's --max-disk-mb.", total.MB(), budget.MB())
	case total.Files > budget.Files:
		return fmt.Sprintf("The container was killed when it held more than its limit of %d files. "+
			"Make fewer, or raise the node's --max-files.", budget.Files)
	case hidden:
		return fmt.Sprintf("The container was killed because its use of the disk could not be measured. "+
			"Nest fewer than %d directories, and do not keep making them unreadable.", disk.MaxDepth)
	}
	return ""
}
