//go:build all

// Package frameworktest tests the provider with the real Spark, Flink and MapReduce on real Hadoop.
//
// Their jobs listen on every interface, so the tests run in a network namespace that has only loopback.
// TestMain fetches what they need outside it, and then runs the test binary again inside.
package frameworktest

import (
	"errors"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// newestHadoop is the release that is tested beside the default one.
const newestHadoop = "3.5.0"

// frameworks are installed for all tests, and their homes are in the environment.
var frameworks acctest.Frameworks

func TestMain(m *testing.M) {
	frameworks = rmtest.EnterNamespace(m, func(dir string) (acctest.Frameworks, []string, error) {
		installed, err := acctest.InstallFrameworks(dir)
		return installed, installed.Env, errors.Join(err, acctest.FetchHadoop(newestHadoop), acctest.FetchHDFS())
	})
	acctest.Main(m, provider.New("test"))
}
