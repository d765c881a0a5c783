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

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// The loads of the comparison. Each makes the same requests of either server.

const comparisonClients = 16

// withClients has each client repeat work until it returns false.
func withClients(b *testing.B, s testServer, work func(*rawClient) (more bool, err error)) {
	var all errgroup.Group
	for range comparisonClients {
		rm := s.rawClient(b)
		all.Go(func() error {
			for {
				if more, err := work(rm); !more || err != nil {
					return err
				}
			}
		})
	}
	check(b, all.Wait())
}

// jobsASecond has each client submit a job, wait for its end, and submit the next.
func jobsASecond(b *testing.B, s testServer, window time.Duration) float64 {
	var ended atomic.Int64
	began := time.Now()
	withClients(b, s, func(rm *rawClient) (bool, error) {
		id, err := rm.submit(smallJob("true"))
		if err == nil {
			err = rm.awaitEnd(id)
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
func submissionsASecond(b *testing.B, s testServer) float64 {
	const rounds, each = 5, 3000
	var rates []float64
	for range rounds {
		var taken atomic.Int64
		began := time.Now()
		withClients(b, s, func(rm *rawClient) (bool, error) {
			if taken.Add(1) > each {
				return false, nil
			}
			_, err := rm.submit(smallJob("true"))
			return true, err
		})
		rates = append(rates, each/time.Since(began).Seconds())
	}
	rig.Eventually(b, "every application is accepted", func() bool {
		metrics, err := s.client(b).Metrics(b.Context())
		check(b, err)
		return metrics.AppsPending == rounds*each
	})
	return measure.Percentile(rates[2:], 50)
}

// placementsASecond is likewise the median after two rounds.
func placementsASecond(b *testing.B, s testServer) float64 {
	fleet, err := s.join(b.Context(), placementNodes)
	check(b, err)
	defer fleet.Close()
	p := placementLoad{b: b, rm: s.client(b), fleet: fleet}
	var rates []float64
	for range 5 {
		rates = append(rates, placementAMs*placementAsk/p.round().Seconds())
	}
	return measure.Percentile(rates[2:], 50)
}

// watchedProcess is observed through a FIFO that it holds open. Opening the FIFO returns
// when the process has started, and reading it returns when the process is gone.
type watchedProcess struct {
	b             *testing.B
	id            string
	started, gone chan time.Time
}

func submitWatched(b *testing.B, rm *rawClient, command string) (w watchedProcess, submitted time.Time) {
	fifo := filepath.Join(rig.PublicDir(b), "fifo")
	check(b, syscall.Mkfifo(fifo, 0o600))
	check(b, os.Chmod(fifo, 0o622)) // the job runs as another user
	w = watchedProcess{b: b, started: make(chan time.Time, 1), gone: make(chan time.Time, 1)}
	go func() {
		f, err := os.Open(fifo)
		if err != nil {
			return // await then times out
		}
		defer f.Close()
		w.started <- time.Now()
		_, _ = io.Copy(io.Discard, f)
		w.gone <- time.Now()
	}()
	var err error
	job := smallJob(command + " >" + fifo)
	job.ID, err = rm.newID()
	check(b, err)
	submitted = time.Now()
	w.id, err = rm.submit(job)
	check(b, err)
	return w, submitted
}

func (w watchedProcess) await(event <-chan time.Time) (at time.Time) {
	select {
	case at = <-event:
	case <-time.After(waitTimeout):
		w.b.Fatalf("the process of %s did not start or end", w.id)
	}
	return at
}

// timesToStart runs one job after another. The pauses keep them out of step with any heartbeat.
func timesToStart(b *testing.B, s testServer) (times []time.Duration) {
	rm := s.rawClient(b)
	for range 40 {
		time.Sleep(rand.N(200 * time.Millisecond))
		w, submitted := submitWatched(b, rm, "true")
		times = append(times, w.await(w.started).Sub(submitted))
		check(b, rm.awaitEnd(w.id))
	}
	return times
}

// timesToEnd starts sleepers, and spreads their deadlines over two of Hadoop's scans.
func timesToEnd(b *testing.B, s testServer) (times []time.Duration) {
	const sleepers, spacing = 40, 150 * time.Millisecond
	rm := s.rawClient(b)
	var all []watchedProcess
	for range sleepers {
		w, _ := submitWatched(b, rm, "exec sleep 600")
		all = append(all, w)
	}
	for _, w := range all {
		w.await(w.started)
	}
	first := time.Now().Add(2 * time.Second).Truncate(time.Millisecond)
	deadline := func(i int) time.Time { return first.Add(time.Duration(i) * spacing) }
	for i, w := range all {
		check(b, rm.setDeadline(w.id, deadline(i)))
	}
	for i, w := range all {
		times = append(times, w.await(w.gone).Sub(deadline(i)))
	}
	return times
}
