package executor

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// The interval between two measurements grows with the time that one takes, so that the
// monitor uses about a fiftieth of a core.
const (
	minMonitorInterval, maxMonitorInterval = 200 * time.Millisecond, time.Second
	monitorCostRatio                       = 50
	// confirmDelay is the pause before a second measurement confirms that a limit is exceeded.
	// Between vfork and exec, a child shows all the memory of its parent as its own.
	confirmDelay = 20 * time.Millisecond
)

// memoryMonitor enforces memory limits where no cgroup does, by measuring and
// killing. It runs only while there is something to watch.
type memoryMonitor struct {
	mu      sync.Mutex
	watched map[*process]bool
	running bool
}

func (m *memoryMonitor) add(p *process) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.watched[p] = true
	if !m.running {
		m.running = true
		go m.run()
	}
}

func (m *memoryMonitor) remove(p *process) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.watched, p)
}

// list returns the watched processes. If there are none, run must return: the next add starts it again.
func (m *memoryMonitor) list() []*process {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running = len(m.watched) > 0
	return slices.Collect(maps.Keys(m.watched))
}

func (m *memoryMonitor) run() {
	pause := minMonitorInterval
	for {
		time.Sleep(pause)
		all, began := m.list(), time.Now()
		if len(all) == 0 {
			return
		}
		suspects := m.overLimit(all)
		pause = min(max(monitorCostRatio*time.Since(began), minMonitorInterval), maxMonitorInterval)
		if len(suspects) == 0 {
			continue
		}
		time.Sleep(confirmDelay)
		for p, bytes := range m.overLimit(slices.Collect(maps.Keys(suspects))) {
			p.killedAtBytes.CompareAndSwap(0, bytes)
			p.parent.kill(p.group)
		}
	}
}

// overLimit returns the bytes in use by each process that exceeds its limit.
func (m *memoryMonitor) overLimit(all []*process) map[*process]int64 {
	over := map[*process]int64{}
	processes := newCensus()
	for _, p := range all {
		pids := processes.pidsOf(p)
		sum := func(measure func(pid int) int64) (bytes int64) {
			for _, pid := range pids {
				bytes += measure(pid)
			}
			return bytes
		}
		// The first sum is cheap, but counts a page once for each fork that shares it.
		if sum(residentBytes) > p.memoryBytes {
			if bytes := sum(proportionalBytes); bytes > p.memoryBytes {
				over[p] = bytes
			}
		}
	}
	return over
}
