//go:build all

package conformance

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestYarnAPIClientWorksUnmodified(t *testing.T) {
	python := rig.Python(t, "testdata/requirements.txt")
	for name, simple := range map[string]bool{"with a token": false, "with its own SimpleAuth": true} {
		t.Run(name, func(t *testing.T) {
			s := rmtest.Start(t, rmtest.Options{SimpleAuth: simple})
			rig.Output(t, python, "testdata/yarn_api_client_calls.py", s.URL, s.Token)
		})
	}
}
