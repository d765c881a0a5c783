// Command rmserver is a small resource manager that runs real processes and
// speaks Hadoop YARN's REST API.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/cli"
)

// version is set by the build.
var version = "dev"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, version, os.Args[1:], os.Stdout, os.Stderr))
}
