package bench

import (
	"context"
	"errors"
	"net"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// callers runs simulated nodes and AMs. The first to fail fails the benchmark.
type callers struct {
	*errgroup.Group
	b    *testing.B
	ctx  context.Context
	stop func()
}

func newCallers(b *testing.B) *callers {
	ctx, cancel := context.WithCancel(b.Context())
	// Real callers do not all pause at once, as these do for each garbage collection.
	previous := debug.SetGCPercent(400)
	b.Cleanup(func() { debug.SetGCPercent(previous) })
	c := &callers{b: b}
	c.Group, c.ctx = errgroup.WithContext(ctx)
	c.stop = func() {
		cancel()
		_ = c.Wait() // all end with the error of being stopped
	}
	b.Cleanup(c.stop)
	return c
}

func (c *callers) runFor(d time.Duration) {
	c.b.Helper()
	if retry.Sleep(c.ctx, d) != nil {
		c.b.Fatal(context.Cause(c.ctx))
	}
}

func (c *callers) awaitNodes(rm *client.Client, count int64) {
	rig.Eventually(c.b, "the nodes have joined", func() bool {
		check(c.b, context.Cause(c.ctx))
		metrics, err := rm.Metrics(c.ctx)
		check(c.b, err)
		return metrics.ActiveNodes+metrics.LostNodes == count
	})
}

// dialer gives a node a loopback address of its own. From a single one, so many
// nodes would spend their time looking for a free port.
func dialer(number int) *net.Dialer {
	return &net.Dialer{
		LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 1, byte(number/250), byte(number%250+1))},
		Control: func(_, _ string, raw syscall.RawConn) (err error) {
			controlErr := raw.Control(func(fd uintptr) {
				err = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_BIND_ADDRESS_NO_PORT, 1)
			})
			return errors.Join(controlErr, err)
		},
	}
}

func registration(name string) api.NodeRegistration {
	return api.NodeRegistration{Identity: name, Size: api.Size{MemoryMB: 8192, VCores: 8}, Isolation: api.IsolationOn}
}

// ignoreLost ends a lost node without an error. It stays lost, and is counted at the end.
func ignoreLost(err error) error {
	if api.CodeOf(err) == api.CodeNotRegistered {
		return nil
	}
	return err
}
