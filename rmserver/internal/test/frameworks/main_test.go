//go:build all

// Package frameworks tests rmserver with the real Spark, Flink and MapReduce, run as users run them:
// through `rmserver hadoop-env`, as an ordinary user, on root's agents with their default isolation.
// The tests need root, and run in a network namespace that has only loopback.
package frameworks

import (
	"context"
	"flag"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// homes are installed for all tests. Every user can read them, and their Env is in the environment.
var homes *hadoop.Frameworks

func TestMain(m *testing.M) {
	homes = rmtest.EnterNamespace(m, func(dir string) (*hadoop.Frameworks, []string, error) {
		installed, err := hadoop.InstallPublicFrameworks(context.Background(), dir)
		if err != nil {
			return nil, nil, err
		}
		if flag.Lookup("test.bench").Value.String() != "" {
			err = hadoop.Fetch(context.Background(), benchHadoop)
		}
		return installed, installed.Env, err
	})
	m.Run()
}
