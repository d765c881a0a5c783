package e2e

import (
	"fmt"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// startCluster makes the test a parallel one. The server is a process of its own, so stopping it is SIGKILL.
func startCluster(t *testing.T, o rmtest.Options) *minicluster.Cluster {
	t.Helper()
	t.Parallel()
	return minicluster.Start(t, minicluster.Options{Server: o})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startBlockedJob returns when a job runs that exits with code once release is called. It
// writes a line at its start and another at its end, to a file that is named after its id.
func startBlockedJob(t *testing.T, c *minicluster.Cluster, code int) (id string, release func()) {
	t.Helper()
	const command = `id=$YARN_APPLICATION_ID; echo started >>"$DIR/$id"; await $id.go; echo ended >>"$DIR/$id"; exit %d`
	id = c.Submit(fmt.Sprintf(command, code))
	c.AwaitLines(id, 1)
	c.AwaitRunning(id)
	return id, func() {
		t.Helper()
		c.Touch(id + ".go")
		c.AwaitLines(id, 2)
	}
}

// expectEnd waits for the end of an application, which must be for the given reason.
func expectEnd(t *testing.T, c *minicluster.Cluster, id string, reason api.EndReason) api.App {
	t.Helper()
	app := c.AwaitEnd(id)
	if app.EndReason != reason {
		t.Fatalf("%s ended as %s (%s), want %s", id, app.EndReason, app.Diagnostics, reason)
	}
	return app
}

func alive(pid string) bool {
	n, _ := strconv.Atoi(pid)
	return n > 0 && syscall.Kill(n, 0) == nil
}

// lifetimeUntil sets the deadline of an application.
func lifetimeUntil(deadline time.Time) api.TimeoutSetting {
	return api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: api.FormatInstant(deadline)}
}
