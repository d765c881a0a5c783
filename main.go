// Command terraform-provider-yarn is the Terraform provider for rmserver and
// Apache Hadoop YARN. Terraform starts it; people do so only to debug it.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/yarnform/terraform-provider-yarn/provider"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// version is set by the linker.
var version = "dev"

func main() {
	standalone := flag.Bool("debug", false, "run on its own, for a debugger, and print how Terraform can attach")
	flag.Parse()
	// The framework makes much short-lived garbage over a heap of a few megabytes.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if !*standalone {
		if err := provider.SilenceUnreadLogs(); err != nil {
			log.Fatal(err)
		}
		go delaySIGTERM()
	}

	err := providerserver.Serve(context.Background(), provider.New(version), providerserver.ServeOpts{
		Address:         "registry.terraform.io/yarnform/yarn",
		Debug:           *standalone,
		ProtocolVersion: 6,
	})
	if err != nil {
		log.Fatal(err)
	}
}

// delaySIGTERM keeps that signal from ending the provider while Terraform runs. A CI runner sends it
// to the whole process group, and Terraform then needs the provider to stop cleanly,
// or the id of a submitted application would never reach the state.
func delaySIGTERM() {
	terraform, terminated := os.Getppid(), make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	<-terminated
	for range retry.Every(100 * time.Millisecond).Attempts(context.Background()) {
		if os.Getppid() != terraform {
			os.Exit(1)
		}
	}
}
