package rpc

import (
	"cmp"
	"context"
	"errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
)

func (s *server) getApplicationAttempts(
	ctx context.Context, c *call, req *hadooppb.ApplicationRequest,
) (*hadooppb.GetApplicationAttemptsResponse, error) {
	id := req.ApplicationID.API()
	attempts, err := s.service.Attempts(ctx, c.caller, id)
	response := &hadooppb.GetApplicationAttemptsResponse{}
	for i := range attempts {
		response.ApplicationAttempts = append(response.ApplicationAttempts, attemptReport(c, id, &attempts[i]))
	}
	return response, aboutApplication(err)
}

func (s *server) getApplicationAttemptReport(
	ctx context.Context, c *call, req *hadooppb.AttemptRequest,
) (*hadooppb.GetApplicationAttemptReportResponse, error) {
	id := req.ApplicationAttemptID.API()
	attempt, err := s.service.Attempt(ctx, c.caller, id)
	if err != nil {
		return nil, aboutAttempt(err)
	}
	return &hadooppb.GetApplicationAttemptReportResponse{ApplicationAttemptReport: attemptReport(c, id.App, &attempt)}, nil
}

func (s *server) failApplicationAttempt(ctx context.Context, c *call, req *hadooppb.AttemptRequest) (*hadooppb.Empty, error) {
	return &hadooppb.Empty{}, aboutAttempt(s.service.FailAttempt(ctx, c.caller, req.ApplicationAttemptID.API()))
}

// aboutAttempt is [aboutApplication] for a request that names an attempt. Either may be the one that is unknown.
func aboutAttempt(err error) error {
	if refused, ok := errors.AsType[*api.Error](err); ok && refused.Field == "appid" {
		return aboutApplication(err)
	}
	return withClass(err, api.CodeNotFound, attemptNotFound)
}

func attemptReport(c *call, app api.AppID, attempt *api.Attempt) hadooppb.ApplicationAttemptReport {
	report := hadooppb.ApplicationAttemptReport{
		ApplicationAttemptID:        hadooppb.NewApplicationAttemptID(api.AttemptID{App: app, Seq: attempt.Number}),
		YarnApplicationAttemptState: hadooppb.NewYarnApplicationAttemptState(attempt.State),
		Diagnostics:                 attempt.Diagnostics,
		StartTime:                   attempt.StartTime,
		FinishTime:                  attempt.FinishedTime,
		Host:                        cmp.Or(attempt.Host, hadooppb.NotAvailable),
		RPCPort:                     int32(cmp.Or(attempt.RPCPort, -1)),
		TrackingURL:                 cmp.Or(attempt.TrackingURL, c.applicationPage(app)),
		OriginalTrackingURL:         cmp.Or(attempt.TrackingURL, hadooppb.NotAvailable),
	}
	if master, err := api.ParseContainerID(attempt.ContainerID); err == nil { // it is empty until the allocation
		report.AMContainerID = new(hadooppb.NewContainerID(master))
	}
	return report
}
