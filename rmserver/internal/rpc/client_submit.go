package rpc

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

func (s *server) getNewApplication(ctx context.Context, c *call, _ *hadooppb.Empty) (*hadooppb.GetNewApplicationResponse, error) {
	fresh, err := s.service.NewHadoopApplication(ctx, c.caller)
	if err != nil {
		return nil, err
	}
	id, err := api.ParseAppID(fresh.ID)
	return &hadooppb.GetNewApplicationResponse{
		ApplicationID:     hadooppb.NewApplicationID(id),
		MaximumCapability: hadooppb.NewResource(api.Size(fresh.Largest)),
	}, err
}

func (s *server) submitApplication(ctx context.Context, c *call, req *hadooppb.SubmitApplicationRequest) (*hadooppb.Empty, error) {
	submitted := &req.ApplicationSubmissionContext
	if submitted.UnmanagedAM { // it has no command, and validation would only say that
		return nil, api.Errorf(api.CodeUnsupported, "", "rmserver starts every ApplicationMaster itself; "+
			"turn off the unmanaged one, which for Spark is spark.yarn.unmanagedAM.enabled")
	}
	sub, err := submitted.API()
	if err != nil {
		return nil, err
	}
	_, err = s.service.Submit(ctx, c.caller, sub, service.HadoopOptions{
		Reservation:       submitted.ReservationID != nil,
		MasterLabel:       submitted.AMNodeLabel(),
		FailureValidityMs: max(submitted.AttemptFailuresValidityInterval, 0),
	})
	return &hadooppb.Empty{}, err
}
