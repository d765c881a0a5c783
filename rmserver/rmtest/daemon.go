package rmtest

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// daemon is a command that runs until it is stopped: rmserver serve or rmserver node.
type daemon struct {
	*rig.Process
	tb testing.TB
}

// launchDaemon does not wait for the daemon. When the test ends, the daemon is stopped
// and then the containers in nodeDir are killed.
func launchDaemon(tb testing.TB, account *rig.Account, binary, nodeDir string, args []string) daemon {
	tb.Helper()
	tb.Cleanup(func() {
		if _, err := os.Stat(nodeDir); err != nil {
			return
		}
		if err := node.KillAll(nodeDir); err != nil {
			tb.Errorf("killing the containers in %s: %v", nodeDir, err)
		}
	})
	if account != nil {
		args = append([]string{account.Install(binary)}, args...)
		return daemon{Process: rig.StartAs(tb, account, "rmserver "+args[1], args...), tb: tb}
	}
	return daemon{Process: Launch(tb, binary, args...), tb: tb}
}

// Stop ends the daemon, with SIGKILL if it is a process of its own. Its containers go on.
func (d daemon) Stop() { d.Kill() }

func (d daemon) running() bool {
	_, exited := d.Exited()
	return !exited
}

func (d daemon) relaunch() {
	d.tb.Helper()
	if err := d.Start(); err != nil {
		d.tb.Fatal(err)
	}
}

// awaitReady starts the daemon again if it exits first. A child that a parallel test has
// forked holds our port and our locks until it executes its program.
func (d daemon) awaitReady(ready func() bool) {
	d.tb.Helper()
	const tries = 5
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for attempt := range retry.Every(200 * time.Millisecond).Attempts(ctx) {
		if attempt == tries {
			d.tb.Fatalf("%s exited at each of %d starts", d.Name, tries)
		}
		if attempt > 0 {
			d.relaunch()
		}
		// The pause is short and even, because benchmarks time the start.
		for range retry.Every(2 * time.Millisecond).Attempts(ctx) {
			if ready() {
				return
			}
			if !d.running() {
				break
			}
		}
	}
	d.tb.Fatalf("%s was not ready after a minute", d.Name)
}
