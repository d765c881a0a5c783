package bench

import (
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/load"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

const placementAMs, placementAsk = 20, 500

var (
	placementNodes = load.Nodes{Count: 500, Size: api.Size{MemoryMB: 32 << 10, VCores: 32}}
	placementSize  = api.Size{MemoryMB: 1024, VCores: 1}
)

// placementLoad has simulated AMs ask a server for containers.
type placementLoad struct {
	b       *testing.B
	rm      *client.Client
	fleet   load.Fleet
	granted int
	// during, if set, wraps the part of a round that is timed.
	during func(timed func())
}

// round returns the time from the first ask until the AMs have heard of every container, and leaves the nodes empty.
func (p *placementLoad) round() (took time.Duration) {
	b, ctx := p.b, p.b.Context()
	before := p.allocatedMB()
	var apps []string
	for range placementAMs {
		id, err := load.Submit(ctx, p.rm, "default", placementSize)
		check(b, err)
		check(b, p.fleet.AwaitMaster(id))
		apps = append(apps, id)
	}
	timed := func() {
		began := time.Now()
		for _, id := range apps {
			check(b, p.fleet.Ask(load.Ask{App: id, Count: placementAsk, Size: placementSize}))
		}
		p.granted += placementAMs * placementAsk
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
	rig.Eventually(b, "the containers are gone", func() bool { return p.allocatedMB() <= before })
	return took
}

func (p *placementLoad) allocatedMB() int64 {
	metrics, err := p.rm.Metrics(p.b.Context())
	check(p.b, err)
	return metrics.AllocatedMB
}
