//go:build all

package bench

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// The loads of the comparison. Each makes the same requests of either server.

const clients = 16

// withClients has each client repeat work until it returns false.
func withClients(b *testing.B, c contestant, work func(*line) (more bool, err error)) {
	var all errgroup.Group
	for range clients {
		l := c.line(b)
		all.Go(func() error {
			for {
				if more, err := work(l); !more || err != nil {
					return err
				}
			}
		})
	}
	check(b, all.Wait())
}

// jobsASecond has each client submit a job, wait for its end, and submit the next.
func jobsASecond(b *testing.B, c contestant, window time.Duration) float64 {
	var ended atomic.Int64
	began := time.Now()
	withClients(b, c, func(l *line) (bool, error) {
		id, err := l.submit(smallJob("true"))
		if err == nil {
			err = l.awaitEnd(id)
		}
		inTime := time.Since(began) < window
		if inTime {
			ended.Add(1)
		}
		return inTime, err
	})
	return float64(ended.Load()) / window.Seconds()
}

// submissionsASecond is the median of the rounds after the first two. The applications wait, for lack of nodes.
func submissionsASecond(b *testing.B, c contestant) float64 {
	const rounds, each = 5, 3000
	var rates []float64
	for range rounds {
		var taken atomic.Int64
		began := time.Now()
		withClients(b, c, func(l *line) (bool, error) {
			if taken.Add(1) > each {
				return false, nil
			}
			_, err := l.submit(smallJob("true"))
			return true, err
		})
		rates = append(rates, each/time.Since(began).Seconds())
	}
	await(b, "every application to be accepted", func() bool {
		metrics, err := c.client(b).Metrics(b.Context())
		check(b, err)
		return metrics.AppsPending == rounds*each
	})
	return percentile(rates[2:], 50)
}

// placementsASecond is likewise the median after two rounds.
func placementsASecond(b *testing.B, c contestant) float64 {
	fleet, err := c.join(b.Context(), placingNodes)
	check(b, err)
	defer fleet.Close()
	p := placing{b: b, rm: c.client(b), fleet: fleet}
	var rates []float64
	for range 5 {
		rates = append(rates, placingMasters*placingAsk/p.round().Seconds())
	}
	return percentile(rates[2:], 50)
}

// watched is a process that is seen through a FIFO that it holds: opening that
// returns when the process has started, and reading it when the process is gone.
type watched struct {
	b             *testing.B
	id            string
	started, gone chan time.Time
}

func submitWatched(b *testing.B, l *line, command string) (w watched, submitted time.Time) {
	fifo := filepath.Join(b.TempDir(), "fifo")
	check(b, syscall.Mkfifo(fifo, 0o600))
	w = watched{b: b, started: make(chan time.Time, 1), gone: make(chan time.Time, 1)}
	go func() {
		f, err := os.Open(fifo)
		if err != nil {
			return // and the wait for it fails
		}
		defer f.Close()
		w.started <- time.Now()
		_, _ = io.Copy(io.Discard, f)
		w.gone <- time.Now()
	}()
	var err error
	s := smallJob(command + " >" + fifo)
	s.ID, err = l.newID()
	check(b, err)
	submitted = time.Now()
	w.id, err = l.submit(s)
	check(b, err)
	return w, submitted
}

func (w watched) when(event <-chan time.Time) (at time.Time) {
	select {
	case at = <-event:
	case <-time.After(waitTimeout):
		w.b.Fatalf("the process of %s did not come or go", w.id)
	}
	return at
}

// timesToStart runs one job after another. The pauses keep them out of step with any heartbeat.
func timesToStart(b *testing.B, c contestant) (times []time.Duration) {
	l := c.line(b)
	for range 40 {
		time.Sleep(rand.N(200 * time.Millisecond))
		w, submitted := submitWatched(b, l, "true")
		times = append(times, w.when(w.started).Sub(submitted))
		check(b, l.awaitEnd(w.id))
	}
	return times
}

// timesToEnd starts sleepers, and spreads their deadlines over two of Hadoop's scans.
func timesToEnd(b *testing.B, c contestant) (times []time.Duration) {
	const sleepers, apart = 40, 150 * time.Millisecond
	l := c.line(b)
	var all []watched
	for range sleepers {
		w, _ := submitWatched(b, l, "exec sleep 600")
		all = append(all, w)
	}
	for _, w := range all {
		w.when(w.started)
	}
	first := time.Now().Add(2 * time.Second).Truncate(time.Millisecond)
	deadline := func(i int) time.Time { return first.Add(time.Duration(i) * apart) }
	for i, w := range all {
		check(b, l.setDeadline(w.id, deadline(i)))
	}
	for i, w := range all {
		times = append(times, w.when(w.gone).Sub(deadline(i)))
	}
	return times
}
