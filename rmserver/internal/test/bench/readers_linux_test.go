package bench

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/load"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// BenchmarkReaders places containers with and without readers who ask without a pause.
// If they cost only their processor time, placement takes longer by at most that time
// divided by the cores. A lock that they held would leave cores idle, and cost more.
func BenchmarkReaders(b *testing.B) {
	const rounds, readers, waiting = 10, 4, 10_000
	s := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b), NoNode: true})
	preload(b, s, clusterSize{queues: 200, waiting: waiting, finished: 10_000})
	fleet, err := load.OnRmserver(b.Context(), s.URL, s.Token, placementNodes)
	check(b, err)
	defer fleet.Close()

	var reads atomic.Int64
	read := func(ctx context.Context) error {
		rm := newRawClient(ctx, &net.Dialer{}, s.URL, s.Token)
		for ; ctx.Err() == nil; reads.Add(1) {
			path := []string{"/apps?limit=500", "/scheduler/activities", "/apps?states=ACCEPTED&search=nothing"}[reads.Load()%3]
			if err := rm.call(http.MethodGet, path, nil, nil); err != nil && ctx.Err() == nil {
				return err
			}
		}
		return nil
	}
	cpu := func() time.Duration {
		both, _, _ := usage(b, os.Getpid()) // the server is its child
		return both
	}
	var wall, used [2]time.Duration // alone, and with readers
	p := placementLoad{b: b, rm: s.Client, fleet: fleet}
	for round := range 2 * rounds {
		with := round % 2
		p.during = func(timed func()) {
			ctx, stop := context.WithCancel(b.Context())
			var all errgroup.Group
			before := cpu()
			for range with * readers {
				all.Go(func() error { return read(ctx) })
			}
			timed()
			used[with] += cpu() - before
			stop()
			check(b, all.Wait())
		}
		wall[with] += p.round()
	}

	measure.Heading(b, "%d placements, alone and beside %d readers of lists and activities, with %d applications waiting",
		rounds*placementAMs*placementAsk, readers, waiting)
	measure.Figure("alone", fmt.Sprintf("%s, and %s of processor time", ms(wall[0]), ms(used[0])))
	measure.Figure(fmt.Sprintf("beside %d reads", reads.Load()), fmt.Sprintf("%s, and %s of processor time", ms(wall[1]), ms(used[1])))
	allowed := (used[1] - used[0]) / time.Duration(runtime.NumCPU())
	measure.Target("the delay", ms(wall[1]-wall[0]), "at most their time on each core, "+ms(allowed), wall[1]-wall[0] <= allowed)
}
