package executor

import (
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// parentAtItsLimit can start no process.
type parentAtItsLimit struct{ parent }

func (parentAtItsLimit) spawn(*group, string, []string, *syscall.ProcAttr) (<-chan syscall.WaitStatus, error) {
	return nil, syscall.EAGAIN
}

func TestLimitThatTheApplicationCanLowerIsNoFaultOfTheNode(t *testing.T) {
	for _, c := range []struct {
		name    string
		sandbox Sandbox
		want    api.StopCause
	}{
		{"init runs as the application's user", Sandbox{Isolation: &isolation.Policy{}}, ""},
		{"init runs as root", Sandbox{Isolation: &isolation.Policy{}, Account: &Account{UID: 1013}}, api.StopNodeFault},
	} {
		s, l := &supervisor{disks: &diskMonitor{}}, &Launch{Sandbox: c.sandbox, Resources: api.LocalResources{"file": {}}}
		err := s.fetchResources(nil, parentAtItsLimit{}, group{}, "", l)
		if cause, diagnostics := s.disks.explainFailedLaunch(nil, l, err); cause != c.want {
			t.Errorf("%s: got %q (%s), want %q", c.name, cause, diagnostics, c.want)
		}
	}
}
