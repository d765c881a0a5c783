package service

import (
	"cmp"
	"net"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// App is the report on an application. Its TrackingURL is that of its ApplicationMaster. If there is
// none, the front end gives the application's page, since it knows the address that the caller used.
type App struct {
	api.App
	AppID   api.AppID
	Attempt api.AttemptID // the latest
	// AMContainer is the first container of the latest attempt, and AMNode its node.
	// Both are zero until it is allocated.
	AMContainer api.ContainerID
	AMNode      string
	// AMHost and AMPort are what a Hadoop ApplicationMaster has registered, or else zero.
	AMHost string
	AMPort int
	// Finishing is set from when the ApplicationMaster has unregistered until its process has ended.
	Finishing bool
	// AMPage is the page that it has registered, to which TrackingURL may lead through a proxy.
	AMPage string

	// Allocated, Reserved, Pending and Requests are zero once the application has finished.
	Allocated, Reserved, Pending api.Size
	ReservedContainers           int
	Requests                     []ResourceRequest
	// QueuePercent is what it holds of its queue's guarantee, and ClusterPercent of the cluster.
	QueuePercent, ClusterPercent float64

	Preempted                          api.Size
	PreemptedWorkers, PreemptedMasters int
}

// AMRequestID is Hadoop's id of the request for an application's first container.
// Here it also covers the other instances of a plain command.
const AMRequestID = -1

// ResourceRequest is containers of one kind that an application asks for and does not have.
type ResourceRequest struct {
	ID         int64
	Priority   int32
	Size       api.Size
	Label      string
	Containers int64
}

// AppStatus is the part of an application that can be changed after its submission,
// apart from its timeouts.
type AppStatus struct {
	// State can be KILLING, which that of an [App] never is.
	State        api.AppState
	Queue        string
	Priority     int32
	GraceSeconds *float64
	ManagedBy    map[string][]string
}

// Container is the report on a container. Its LogURL is left to the front end.
type Container struct {
	api.Container
	ElapsedMs int64
}

func appReport(app *appSnapshot) App {
	allocated := app.Allocated.Size()
	report := App{
		App: api.App{
			ID: app.ID.String(), User: app.User, Name: app.Name, Type: app.Type, Tags: strings.Join(app.Tags, ","),
			Queue: app.Queue, Priority: app.Priority, NodeLabel: app.Label, AMNodeLabel: app.FirstLabel(),
			State: cluster.State(&app.App), FinalStatus: finalStatus(&app.App), Progress: 100 * app.Progress,
			WaitReason: app.Waiting.Reason, LogAggregation: "DISABLED", ManagedBy: app.Managed, SubmitsApplications: app.Submits,

			StartedTime: app.Submitted, LaunchTime: app.Launched, FinishedTime: app.Finished,
			ElapsedMs: max(cmp.Or(app.Finished, app.now)-app.Submitted, 0),
			Timeouts:  timeoutReports(&app.App, app.now), GraceSeconds: asSeconds(app.GraceMs),

			AllocatedMB: allocated.MemoryMB, AllocatedVCores: allocated.VCores, RunningContainers: app.Containers,
			MemorySeconds: app.Used.MemoryMB / 1000, VCoreSeconds: app.Used.VCores / 1000,
			PreemptedMemorySeconds: app.PreemptedUse.MemoryMB / 1000, PreemptedVCoreSeconds: app.PreemptedUse.VCores / 1000,
		},
		AppID: app.ID, Attempt: api.AttemptID{App: app.ID, Seq: len(app.Attempts)},
		Allocated: allocated, Reserved: app.Reserved.Size(), Pending: app.Pending.Size(), ReservedContainers: app.Reservations,
		QueuePercent: 100 * app.OfQueue, ClusterPercent: 100 * app.OfCluster,
		Preempted: app.Preempted.Wire(), PreemptedWorkers: app.PreemptedWorkers, PreemptedMasters: app.PreemptedMasters,
	}
	if last := &app.Attempts[len(app.Attempts)-1]; last.Containers > 0 {
		report.AMContainer = firstContainer(report.Attempt)
		report.AMNode = last.Node
		report.setAMAddress(last.Address)
	}
	if app.Outcome != nil {
		report.Diagnostics = app.Outcome.Diagnostics
	} else if waiting := &app.Waiting; waiting.Reason != "" {
		report.Diagnostics = strings.TrimSpace(string(waiting.Reason) + ": " + waiting.Message + " " + waiting.Remedy)
	}
	if app.Finished == 0 {
		report.Requests = resourceRequests(app)
		report.Finishing = app.Outcome != nil && app.Outcome.State == string(api.AppFinished)
		return report
	}
	report.EndReason = api.EndReason(app.Outcome.Reason)
	report.ExitCode, report.ExitCodeOfMaster = app.ExitCode, app.ExitCode != nil && app.Instances.Placed == 0
	report.Progress = 100
	report.AllocatedMB, report.AllocatedVCores, report.RunningContainers = -1, -1, -1
	return report
}

func (a *App) setAMAddress(address record.MasterAddress) {
	a.AMHost, a.AMPort = address.Host, address.Port
	a.AMPage, a.TrackingURL = address.TrackingURL, address.TrackingURL
	if address.Host != "" && address.Port > 0 {
		a.AMRPCAddress = net.JoinHostPort(address.Host, strconv.Itoa(address.Port))
	}
}

func resourceRequests(app *appSnapshot) []ResourceRequest {
	var requests []ResourceRequest
	asks := app.Attempts[len(app.Attempts)-1].Asks
	if pending := app.Pending.Size().MemoryMB / app.Size.MemoryMB; len(asks) == 0 && pending > 0 {
		requests = append(requests, ResourceRequest{ID: AMRequestID, Size: app.Size.Wire(), Label: app.FirstLabel(), Containers: pending})
	}
	for _, ask := range asks {
		if pending := int64(ask.Total - ask.Granted); pending > 0 {
			requests = append(requests, ResourceRequest{
				ID: ask.RequestID(), Priority: ask.Priority, Size: ask.Size.Wire(), Label: ask.Label, Containers: pending,
			})
		}
	}
	return requests
}

func appStatus(app *record.App) AppStatus {
	return AppStatus{
		State: detailedState(app), Queue: app.Queue, Priority: app.Priority,
		GraceSeconds: asSeconds(app.GraceMs), ManagedBy: app.Managed,
	}
}

// detailedState is [cluster.State], except that it shows KILLING.
func detailedState(app *record.App) api.AppState {
	if app.Finished == 0 && app.Outcome != nil && app.Outcome.State == string(api.AppKilled) {
		return api.AppKilling
	}
	return cluster.State(app)
}

func finalStatus(app *record.App) api.FinalStatus {
	if app.Finished == 0 {
		return api.StatusUndefined
	}
	return api.FinalStatus(app.Outcome.Status)
}

func firstContainer(attempt api.AttemptID) api.ContainerID {
	return api.ContainerID{Attempt: attempt, Seq: 1}
}

// attemptReport describes the attempt with the given number, from 1.
func (s *Service) attemptReport(app *record.App, number int) (api.Attempt, error) {
	attempt, id := &app.Attempts[number-1], api.AttemptID{App: app.ID, Seq: number}
	report := api.Attempt{
		Number: number, ID: id.String(), StartTime: attempt.Started, FinishedTime: attempt.Finished, NodeID: attempt.Node,
		Host: attempt.Address.Host, RPCPort: attempt.Address.Port, TrackingURL: attempt.Address.TrackingURL,
	}
	if attempt.Containers > 0 {
		report.ContainerID = firstContainer(id).String()
	}
	switch {
	case attempt.Outcome != nil:
		report.State = attempt.Outcome.State
		report.Diagnostics = attempt.Outcome.Diagnostics
	case attempt.Containers == 0:
		report.State = "SCHEDULED"
	case app.Running:
		report.State = "RUNNING"
	default:
		first, err := s.store.Container(firstContainer(id))
		if err != nil {
			return api.Attempt{}, err
		}
		report.State = "ALLOCATED"
		if first != nil && first.Started != 0 {
			report.State = "LAUNCHED"
		}
	}
	return report, nil
}

func containerReport(ctr *record.Container, now int64) Container {
	report := Container{
		Container: api.Container{
			ID: ctr.ID.String(), NodeID: ctr.Node, Priority: ctr.Priority, Instance: ctr.Instance,
			AllocatedMB: ctr.Size.MemoryMB, AllocatedVCores: ctr.Size.VCores,
			StartedTime: ctr.Allocated, LaunchTime: ctr.Started, FinishedTime: ctr.Finished, PreemptTime: ctr.PreemptAt,
			ExitStatus: ctr.ExitStatus, Diagnostics: ctr.Diagnostics,
		},
		ElapsedMs: max(cmp.Or(ctr.Finished, now)-ctr.Allocated, 0),
	}
	switch {
	case ctr.Finished != 0:
		report.State = "COMPLETE"
	case ctr.Started != 0:
		report.State = "RUNNING"
	default:
		report.State = "NEW"
	}
	return report
}
