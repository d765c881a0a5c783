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

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/load"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const placingMasters, placingAsk = 20, 500

var (
	placingNodes = load.Nodes{Count: 500, Size: api.Size{MemoryMB: 32 << 10, VCores: 32}}
	placingSize  = api.Size{MemoryMB: 1024, VCores: 1}
)

// placing has simulated masters ask a server for containers.
type placing struct {
	b       *testing.B
	rm      *client.Client
	fleet   load.Fleet
	granted int
	// during, if set, wraps the part of a round that is timed.
	during func(timed func())
}

// round returns the time from the first ask until the masters have heard of every container, and leaves the nodes empty.
func (p *placing) round() (took time.Duration) {
	b, ctx := p.b, p.b.Context()
	before := p.allocatedMB()
	var apps []string
	for range placingMasters {
		id, err := load.Submit(ctx, p.rm, "default", placingSize)
		check(b, err)
		check(b, p.fleet.AwaitMaster(id))
		apps = append(apps, id)
	}
	timed := func() {
		began := time.Now()
		for _, id := range apps {
			check(b, p.fleet.Ask(load.Ask{App: id, Count: placingAsk, Size: placingSize}))
		}
		p.granted += placingMasters * placingAsk
		check(b, p.fleet.AwaitGranted(p.granted))
		took = time.Since(began)
	}
	if p.during == nil {
		timed()
	} else {
		p.during(timed)
	}
	for _, id := range apps {
		_, err := p.rm.Kill(ctx, id)
		check(b, err)
	}
	await(b, "the containers to be gone", func() bool { return p.allocatedMB() <= before })
	return took
}

func (p *placing) allocatedMB() int64 {
	metrics, err := p.rm.Metrics(p.b.Context())
	check(p.b, err)
	return metrics.AllocatedMB
}

// BenchmarkReaders places containers with and without readers who ask without a pause.
// If they cost only their processor time, placement takes longer by at most that time
// divided by the cores. A lock that they held would leave cores idle, and cost more.
func BenchmarkReaders(b *testing.B) {
	const rounds, readers, waiting = 10, 4, 10_000
	s := rmtest.Start(b, rmtest.Options{Binary: rmtest.Build(b), NoNode: true})
	refill(b, s, clusterSize{queues: 200, waiting: waiting, finished: 10_000})
	fleet, err := load.OnRmserver(b.Context(), s.URL, s.Token, placingNodes)
	check(b, err)
	defer fleet.Close()

	var reads atomic.Int64
	read := func(ctx context.Context) error {
		for l := newLine(ctx, &net.Dialer{}, s.URL, s.Token); ctx.Err() == nil; reads.Add(1) {
			path := []string{"/apps?limit=500", "/scheduler/activities", "/apps?states=ACCEPTED&search=nothing"}[reads.Load()%3]
			if err := l.call(http.MethodGet, path, nil, nil); err != nil && ctx.Err() == nil {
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
	p := placing{b: b, rm: s.Client, fleet: fleet}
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

	heading(b, "%d placements, alone and beside %d readers of lists and activities, with %d applications waiting", rounds*placingMasters*placingAsk, readers, waiting)
	figure("alone", fmt.Sprintf("%s, and %s of processor time", ms(wall[0]), ms(used[0])))
	figure(fmt.Sprintf("beside %d reads", reads.Load()), fmt.Sprintf("%s, and %s of processor time", ms(wall[1]), ms(used[1])))
	allowed := (used[1] - used[0]) / time.Duration(runtime.NumCPU())
	target("the delay", ms(wall[1]-wall[0]), "at most their time on each core, "+ms(allowed), wall[1]-wall[0] <= allowed)
}
