package node

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

const healthInterval = 200 * time.Millisecond

// faultBackoff is how long a node stays unhealthy after each launch in a row that failed through its own fault.
// Only another launch can show that such a fault is over.
var faultBackoff = retry.Backoff{Min: time.Second, Max: time.Minute}

// healthMonitor decides whether the node can take containers.
type healthMonitor struct {
	fileSystems []string
	log         *slog.Logger
	changed     chan struct{} // signalled when the node has become healthy or unhealthy

	mu          sync.Mutex
	diskProblem string
	fault       string // holds until faultEnds
	faultEnds   time.Time
	faults      int // since the last launch that worked
}

func newHealthMonitor(fileSystems []string, log *slog.Logger) *healthMonitor {
	return &healthMonitor{fileSystems: fileSystems, log: log, changed: make(chan struct{}, 1)}
}

// run checks the disks until ctx ends. It calls freeSpace whenever one is less than ample.
func (h *healthMonitor) run(ctx context.Context, freeSpace func()) {
	wasHealthy := h.report() == ""
	for range retry.Every(healthInterval).Attempts(ctx) {
		if h.checkDisks() < disk.Ample {
			freeSpace()
		}
		if healthy := h.report() == ""; healthy != wasHealthy {
			wasHealthy = healthy
			notify(h.changed)
		}
	}
}

// checkDisks returns the lowest level of any. The node becomes unhealthy at [disk.Short], and stays so at [disk.Low].
func (h *healthMonitor) checkDisks() disk.Level {
	lowest, problem := disk.Ample, ""
	for _, path := range h.fileSystems {
		f, err := disk.Check(path)
		if err != nil {
			lowest, problem = disk.Full, "It cannot use its disk: "+err.Error()
		} else if f.Level < lowest {
			lowest, problem = f.Level, "It is short of disk: "+f.Shortage()
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch wasHealthy := h.diskProblem == ""; {
	case wasHealthy && lowest <= disk.Short:
		h.log.Warn("the node is unhealthy, and takes no containers until it has space", "report", problem)
		h.diskProblem = problem
	case !wasHealthy && lowest <= disk.Low:
		h.diskProblem = problem
	case !wasHealthy:
		h.log.Info("the node has space again")
		h.diskProblem = ""
	}
	return lowest
}

// observeLaunch takes note of a container that has just started, or has ended without starting.
func (h *healthMonitor) observeLaunch(s executor.Status) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch now := time.Now(); {
	case !s.Started.IsZero():
		h.faults = 0
	case s.StoppedBy == api.StopNodeFault && now.After(h.faultEnds):
		h.log.Warn("a container could not start, and is placed again", "container", s.ID, "error", s.Diagnostics)
		h.fault, h.faultEnds = strings.TrimSuffix(s.Diagnostics, "."), now.Add(faultBackoff.Pause(h.faults))
		h.faults++
	}
}

// report says why the node can take no containers. It is empty if the node is healthy.
func (h *healthMonitor) report() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Now().Before(h.faultEnds) {
		return cmp.Or(h.diskProblem, h.fault)
	}
	return h.diskProblem
}
