// Package load puts the same load on rmserver's scheduler and on Hadoop's.
//
// A [Fleet] is nodes and ApplicationMasters (AMs) that speak their server's own protocols
// and start no process. Every application that is submitted with [Submit] gets a simulated
// AM when its first container is launched. An AM holds what it is granted until its
// application is killed. Hadoop takes back containers that are not launched within ten
// minutes, so a fleet should not be used for longer.
package load

import (
	"context"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// Nodes describes the nodes of a fleet, which should be the server's only ones.
type Nodes struct {
	Count int
	Size  api.Size
	// Heartbeat is the interval of each node and AM on Hadoop, which places containers when
	// a heartbeat arrives. 0 is as fast as it answers. rmserver advises its own.
	Heartbeat time.Duration
}

// Ask is the request of one application's AM for containers. Each AM makes at most one.
type Ask struct {
	App   string
	Count int
	Size  api.Size
}

// Fleet takes one call at a time. It ends with the context that it was started with.
type Fleet interface {
	// AwaitMaster returns when the application's AM has registered.
	AwaitMaster(app string) error
	// Ask waits for the AM too, and returns when the server has accepted the ask.
	Ask(Ask) error
	// AwaitGranted returns when the AMs have heard of so many containers in all.
	AwaitGranted(total int) error
	// Settle returns when the scheduler has had time to place all that it will.
	Settle() error
	// Close stops the nodes and AMs, without telling the server.
	Close()
}

// Submit returns the id of a new application of the client's user, whose AM has the given size.
func Submit(ctx context.Context, c *client.Client, queue string, master api.Size) (string, error) {
	app, err := c.NewApplication(ctx)
	if err != nil {
		return "", err
	}
	return app.ID, c.Submit(ctx, api.Submission{
		ID: app.ID, Name: "load", Queue: queue, Master: true, Size: master, MaxAttempts: 1,
		Launch: api.Launch{Commands: api.Commands{Command: "simulated"}},
	})
}
