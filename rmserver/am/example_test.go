package am_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnform/terraform-provider-yarn/rmserver/am"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// This ApplicationMaster runs a command in three containers. Submit its program as the
// command of a yarn_application that has a master block.
func Example() {
	ctx := context.Background()
	m, err := am.Register(ctx)
	if err != nil {
		log.Fatal(err)
	}
	if err := m.Unregister(ctx, greet(m, 3)); err != nil {
		log.Fatal(err)
	}
}

func greet(m *am.Master, times int) error {
	ask, err := m.Ask(am.Kind{Size: api.Size{MemoryMB: 64, VCores: 1}}, times)
	if err != nil {
		return err
	}
	for e := range m.Events() {
		switch {
		case e.Kind == api.EventAllocated:
			err = m.Launch(e.ContainerID, api.Launch{Commands: api.Commands{Command: "echo hello"}})
		case e.Kind != api.EventCompleted:
		case e.ExitStatus == api.ExitPreempted || e.ExitStatus == api.ExitAborted:
			err = ask.More(1)
		case e.ExitStatus != 0:
			err = fmt.Errorf("%s exited with %d", e.ContainerID, e.ExitStatus)
		default:
			times--
			if times == 0 {
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
	return m.Err()
}
