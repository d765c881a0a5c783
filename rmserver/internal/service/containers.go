package service

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Containers returns every container of an attempt, oldest first. They are read as the caller iterates.
func (s *Service) Containers(_ context.Context, caller *auth.Caller, id api.AttemptID) (iter.Seq2[Container, error], error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return nil, err
	}
	if _, err := s.findAttempt(id); err != nil {
		return nil, err
	}
	now := time.Now().UnixMilli()
	return func(yield func(Container, error) bool) {
		for ctr, err := range s.store.Containers(id) {
			if err != nil {
				yield(Container{}, err)
				return
			}
			if !yield(containerReport(ctr, now), nil) {
				return
			}
		}
	}, nil
}

// Container returns one container.
func (s *Service) Container(_ context.Context, caller *auth.Caller, id api.ContainerID) (Container, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return Container{}, err
	}
	ctr, err := s.findContainer(id)
	if err != nil {
		return Container{}, err
	}
	return containerReport(ctr, time.Now().UnixMilli()), nil
}

// signalsByCommand has Hadoop's commands for a container, and the signal that each sends.
var signalsByCommand = map[string]string{
	"OUTPUT_THREAD_DUMP": "SIGQUIT",
	"GRACEFUL_SHUTDOWN":  "SIGTERM",
	"FORCEFUL_SHUTDOWN":  "SIGKILL",
}

// Signal sends a running container the signal for one of Hadoop's commands, in any
// letter case. It returns when the container's node has taken the signal.
func (s *Service) Signal(ctx context.Context, caller *auth.Caller, id api.ContainerID, command string) error {
	if err := s.Authorize(caller, Owners, Target{App: id.Attempt.App}); err != nil {
		return err
	}
	signal, ok := signalsByCommand[strings.ToUpper(command)]
	if !ok {
		return invalid("command", "%q is not one of %v", command, slices.Sorted(maps.Keys(signalsByCommand)))
	}
	ctr, err := s.findContainer(id)
	switch {
	case err != nil:
		return err
	case ctr.Finished != 0:
		return api.Errorf(api.CodeConflict, "containerid", "%v has ended, so there is no process to signal", id)
	case ctr.Started == 0:
		return api.Errorf(api.CodeConflict, "containerid", "%v has no process yet; send the signal when it is RUNNING", id)
	}
	release, err := s.awaitNodeCall(ctx, caller, ctr.Node)
	if err != nil {
		return err
	}
	defer release()
	if err := s.manager.SignalContainer(ctx, ctr.Node, api.ContainerSignal{ContainerID: id.String(), Name: signal}); err != nil {
		return err
	}
	s.audit(ctx, caller, "container.signal", id.String(), nil, auditFields{"signal": signal})
	return nil
}

func (s *Service) findContainer(id api.ContainerID) (*record.Container, error) {
	ctr, err := s.store.Container(id)
	if ctr == nil && err == nil {
		err = api.Errorf(api.CodeNotFound, "containerid", "container %v is unknown, or has left the history; check the id", id)
	}
	return ctr, err
}
