package service

import (
	"context"
	"math"
	"net/url"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// The operations in this file are for an ApplicationMaster (AM) that speaks Hadoop's
// protocols. They act on the attempt whose token the caller holds.

// What a Hadoop AM sends and receives is in the words of the core, which describes each type.
//
//nolint:revive // one comment serves for all
type (
	MasterAddress      = record.MasterAddress
	HadoopRegistration = cluster.HadoopRegistration
	HadoopHeartbeat    = cluster.HadoopHeartbeat
	AskRow             = cluster.AskRow
	HadoopReply        = cluster.HadoopReply
	Grant              = cluster.Grant
)

// RegisterHadoopMaster makes an application RUNNING, and stores where its AM can be reached.
func (s *Service) RegisterHadoopMaster(_ context.Context, caller *auth.Caller, address MasterAddress) (HadoopRegistration, error) {
	if err := s.Authorize(caller, Masters, Target{}); err != nil {
		return HadoopRegistration{}, err
	}
	const maxHostBytes = 512 // some AMs give a name and an address
	if len(address.Host) > maxHostBytes {
		return HadoopRegistration{}, invalid("host", "it has %d bytes; give a name or an address of at most %d", len(address.Host), maxHostBytes)
	}
	if address.Port < 0 || address.Port > math.MaxUint16 {
		address.Port = 0 // an AM that listens nowhere gives -1
	}
	address.TrackingURL = trackingURL(address.TrackingURL)
	return manager.Do(s.manager, cluster.RegisterHadoopMaster(caller.Attempt, address))
}

// trackingURL returns the web page that an AM names, or "". Other users' browsers follow it, so it must
// be http or https. As on Hadoop, one without a scheme is http. Port 0 stands for a history server that does not exist.
func trackingURL(text string) string {
	const maxBytes = 2048
	text = strings.TrimSpace(text)
	if text == "N/A" || len(text) > maxBytes {
		return ""
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	page, err := url.Parse(text)
	if err != nil || page.Scheme != "http" && page.Scheme != "https" || page.Hostname() == "" || page.Port() == "0" {
		return ""
	}
	return page.String()
}

// HadoopAllocate applies a heartbeat. Under a backlog its reply may be held, until ctx ends.
func (s *Service) HadoopAllocate(ctx context.Context, caller *auth.Caller, beat HadoopHeartbeat) (HadoopReply, error) {
	if err := s.Authorize(caller, Masters, Target{}); err != nil {
		return HadoopReply{}, err
	}
	// Frameworks divide by their number of tasks, which may be 0.
	if math.IsNaN(beat.Progress) {
		beat.Progress = 0
	}
	beat.Progress = min(max(beat.Progress, 0), 1)
	beat.TrackingURL = trackingURL(beat.TrackingURL)
	return s.manager.HadoopAllocate(ctx, caller.Attempt, beat)
}

// FinishHadoopMaster is [Service.UnregisterMaster] with any final status, and with a web page about the ended job.
func (s *Service) FinishHadoopMaster(_ context.Context, caller *auth.Caller, outcome api.Unregister, page string) error {
	if err := s.Authorize(caller, Masters, Target{}); err != nil {
		return err
	}
	if outcome.FinalStatus != api.StatusKilled && outcome.Validate() != nil {
		outcome.FinalStatus = api.StatusUndefined
	}
	return s.unregister(caller.Attempt, cluster.FinishHadoopMaster(caller.Attempt, withShortDiagnostics(outcome), trackingURL(page)))
}

// StartWorker starts a container that the caller was granted, and returns the address of its node. It can be repeated.
func (s *Service) StartWorker(_ context.Context, caller *auth.Caller, id api.ContainerID, launch api.Launch) (string, error) {
	if err := s.authorizeWorker(caller, id); err != nil {
		return "", err
	}
	order := api.ContainerLaunch{ContainerID: id.String(), Launch: launch}
	if err := order.Validate(); err != nil {
		return "", err
	}
	if err := checkFetchable("launch", launch); err != nil {
		return "", err
	}
	err := s.withStoredLaunches(caller.Attempt.App, []api.ContainerLaunch{order}, func(stored []record.Launch) error {
		_, err := manager.Do(s.manager, cluster.StartWorker(id, stored[0]))
		return err
	})
	if err != nil {
		return "", err
	}
	ctr, err := s.findContainer(id)
	if err != nil {
		return "", err
	}
	if !ctr.Ordered {
		return "", api.Errorf(api.CodeConflict, "", "%v ended before it was started; ask for another. %s", id, ctr.Diagnostics)
	}
	return s.NodeAddress(ctr.Node), nil
}

// StopWorker stops a container that the caller was granted. It does not wait for the process to end, and can be repeated.
func (s *Service) StopWorker(_ context.Context, caller *auth.Caller, id api.ContainerID) error {
	if err := s.authorizeWorker(caller, id); err != nil {
		return err
	}
	_, err := manager.Do(s.manager, cluster.StopWorker(id))
	return err
}

// Worker returns a container of the caller's attempt.
func (s *Service) Worker(_ context.Context, caller *auth.Caller, id api.ContainerID) (api.Container, error) {
	if err := s.authorizeWorker(caller, id); err != nil {
		return api.Container{}, err
	}
	ctr, err := s.findContainer(id)
	if err != nil {
		return api.Container{}, err
	}
	report := containerReport(ctr, 0).Container
	if ctr.Ordered && ctr.Finished == 0 {
		report.State = "RUNNING" // as on Hadoop, also while the node fetches its resources
	}
	return report, nil
}

func (s *Service) authorizeWorker(caller *auth.Caller, id api.ContainerID) error {
	if err := s.Authorize(caller, Masters, Target{}); err != nil {
		return err
	}
	if id.Attempt != caller.Attempt {
		return api.Errorf(api.CodeForbidden, "", "%v is not a container of %v; name one from a reply to allocate", id, caller.Attempt)
	}
	return nil
}
