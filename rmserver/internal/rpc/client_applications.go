package rpc

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func (s *server) getApplicationReport(
	ctx context.Context, c *call, req *hadooppb.ApplicationRequest,
) (*hadooppb.GetApplicationReportResponse, error) {
	app, err := s.appAfterExit(ctx, c, req.ApplicationID.API())
	if err != nil {
		return nil, aboutApplication(err)
	}
	return &hadooppb.GetApplicationReportResponse{ApplicationReport: applicationReport(c, &app)}, nil
}

// appAfterExit returns an application, after a short wait for a master that is exiting.
//
// Hadoop reports FINISHED once the master has unregistered, and rmserver once it has exited.
// Hadoop's clients poll slowly, so without the wait they would often lose a whole interval.
func (s *server) appAfterExit(ctx context.Context, c *call, id api.AppID) (service.App, error) {
	const maxWait, interval = time.Second, 20 * time.Millisecond
	deadline := time.Now().Add(maxWait)
	for {
		app, err := s.service.App(ctx, c.caller, id)
		if err != nil || !app.Finishing || c.large || ctx.Err() != nil || time.Now().After(deadline) {
			return app, err
		}
		time.Sleep(interval)
	}
}

// aboutApplication gives the error for an unknown application the class by which clients know it.
func aboutApplication(err error) error { return withClass(err, api.CodeNotFound, applicationNotFound) }

func (s *server) getApplications(
	ctx context.Context, c *call, req *hadooppb.GetApplicationsRequest,
) (*hadooppb.GetApplicationsResponse, error) {
	filter, selectsAny := appFilter(req, c.caller.User)
	if !selectsAny {
		return &hadooppb.GetApplicationsResponse{}, nil
	}
	apps, err := s.service.Apps(ctx, c.caller, filter)
	if err != nil {
		return nil, err
	}
	for app, err := range apps { // the history may be larger than the memory
		if err != nil {
			return nil, err
		}
		item := hadooppb.GetApplicationsResponse{Applications: []hadooppb.ApplicationReport{applicationReport(c, &app)}}
		if err := c.response.add(item); err != nil {
			return nil, err
		}
	}
	return &hadooppb.GetApplicationsResponse{}, nil
}

// appFilter converts a user's request. A filter cannot say that none is selected, so the second result does.
func appFilter(req *hadooppb.GetApplicationsRequest, user string) (filter service.AppFilter, selectsAny bool) {
	filter = service.AppFilter{
		Users:    req.Users,
		Queues:   req.Queues,
		Name:     req.Name,
		Types:    req.ApplicationTypes,
		Tags:     req.ApplicationTags,
		Started:  timeRange(req.StartBegin, req.StartEnd),
		Finished: timeRange(req.FinishBegin, req.FinishEnd),
		Limit:    math.MaxInt32,
	}
	for _, state := range req.ApplicationStates {
		filter.States = append(filter.States, state.API())
	}
	if req.Limit != nil {
		filter.Limit = int(min(*req.Limit, math.MaxInt32))
	}
	if req.Scope == hadooppb.OwnApplications {
		if len(req.Users) > 0 && !slices.Contains(req.Users, user) {
			return filter, false
		}
		filter.Users = []string{user}
	}
	return filter, filter.Limit > 0
}

// timeRange takes the largest number for no end, as Java writes that.
func timeRange(begin int64, end *int64) service.TimeRange {
	if end != nil && *end == math.MaxInt64 {
		end = nil
	}
	return service.TimeRange{Begin: begin, End: end}
}

// applicationReports returns the reports on the applications that match, newest first. They are all in memory, so select only live ones.
func (s *server) applicationReports(ctx context.Context, c *call, filter service.AppFilter) ([]hadooppb.ApplicationReport, error) {
	apps, err := s.service.Apps(ctx, c.caller, filter)
	if err != nil {
		return nil, err
	}
	var reports []hadooppb.ApplicationReport
	for app, err := range apps {
		if err != nil {
			return nil, err
		}
		reports = append(reports, applicationReport(c, &app))
	}
	return reports, nil
}

func applicationReport(c *call, app *service.App) hadooppb.ApplicationReport {
	page := cmp.Or(app.TrackingURL, c.applicationPage(app.AppID))
	registeredPage := cmp.Or(app.AMPage, hadooppb.NotAvailable)
	if app.State.Ended() {
		registeredPage = page
	}
	return hadooppb.ApplicationReport{
		ApplicationID:               hadooppb.NewApplicationID(app.AppID),
		CurrentApplicationAttemptID: hadooppb.NewApplicationAttemptID(app.Attempt),
		User:                        app.User,
		Name:                        app.Name,
		ApplicationType:             app.Type,
		ApplicationTags:             strings.FieldsFunc(app.Tags, func(r rune) bool { return r == ',' }),
		Queue:                       app.Queue,
		Priority:                    hadooppb.Priority{Priority: app.Priority},
		AppNodeLabelExpression:      cmp.Or(app.NodeLabel, "<Not set>"),
		AMNodeLabelExpression:       cmp.Or(app.AMNodeLabel, "<DEFAULT_PARTITION>"),

		YarnApplicationState:   hadooppb.NewYarnApplicationState(app.State),
		FinalApplicationStatus: hadooppb.NewFinalApplicationStatus(app.FinalStatus),
		Progress:               float32(app.Progress / 100),
		Diagnostics:            app.Diagnostics,
		AppResourceUsage:       usageReport(app),
		LogAggregationStatus:   hadooppb.LogAggregationDisabled,

		Host:                cmp.Or(app.AMHost, hadooppb.NotAvailable),
		RPCPort:             int32(cmp.Or(app.AMPort, -1)),
		TrackingURL:         page,
		OriginalTrackingURL: registeredPage,

		SubmitTime:  app.StartedTime,
		StartTime:   app.StartedTime,
		LaunchTime:  app.LaunchTime,
		FinishTime:  app.FinishedTime,
		AppTimeouts: hadooppb.NewAppTimeouts(app.Timeouts),
	}
}

// applicationPage returns the address of an application in the web UI.
func (c *call) applicationPage(id api.AppID) string { return c.origin + "/cluster/app/" + id.String() }

func usageReport(app *service.App) hadooppb.ApplicationResourceUsageReport {
	needed := api.Size{MemoryMB: app.Allocated.MemoryMB + app.Reserved.MemoryMB, VCores: app.Allocated.VCores + app.Reserved.VCores}
	return hadooppb.ApplicationResourceUsageReport{
		NumUsedContainers:      int32(app.RunningContainers),
		NumReservedContainers:  int32(app.ReservedContainers),
		UsedResources:          hadooppb.NewResource(app.Allocated),
		ReservedResources:      hadooppb.NewResource(app.Reserved),
		NeededResources:        hadooppb.NewResource(needed),
		QueueUsagePercentage:   float32(app.QueuePercent),
		ClusterUsagePercentage: float32(app.ClusterPercent),

		MemorySeconds:               app.MemorySeconds,
		VCoreSeconds:                app.VCoreSeconds,
		ApplicationResourceUsageMap: hadooppb.NewResourceMap(app.MemorySeconds, app.VCoreSeconds),

		PreemptedMemorySeconds:               app.PreemptedMemorySeconds,
		PreemptedVCoreSeconds:                app.PreemptedVCoreSeconds,
		ApplicationPreemptedResourceUsageMap: hadooppb.NewResourceMap(app.PreemptedMemorySeconds, app.PreemptedVCoreSeconds),
	}
}
