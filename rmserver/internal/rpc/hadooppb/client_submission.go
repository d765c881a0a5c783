package hadooppb

import (
	"cmp"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// GetNewApplicationResponse has a fresh id to submit under.
type GetNewApplicationResponse struct {
	ApplicationID     ApplicationID `pb:"1"`
	MaximumCapability Resource      `pb:"2"`
}

// SubmitApplicationRequest submits an application.
type SubmitApplicationRequest struct {
	ApplicationSubmissionContext ApplicationSubmissionContext `pb:"1"`
}

// ApplicationSubmissionContext describes an application to run.
//
// These of Hadoop's fields are not read, since they make no difference here: whether to cancel
// tokens at the end, the aggregation of logs, and the properties for a scheduler's plug-ins.
type ApplicationSubmissionContext struct {
	ApplicationID   ApplicationID          `pb:"1"`
	ApplicationName string                 `pb:"2"`
	Queue           string                 `pb:"3"`
	Priority        *Priority              `pb:"4"`
	AMContainerSpec ContainerLaunchContext `pb:"5"`
	UnmanagedAM     bool                   `pb:"7"`
	MaxAppAttempts  int32                  `pb:"8"`
	Resource        Resource               `pb:"9"`
	ApplicationType string                 `pb:"10"`
	ApplicationTags []string               `pb:"12"`
	// AttemptFailuresValidityInterval is how long a failed attempt counts, in milliseconds. Unless it is positive, that is for ever.
	AttemptFailuresValidityInterval int64          `pb:"13"`
	ReservationID                   *ReservationID `pb:"15"`
	NodeLabelExpression             string         `pb:"16"`
	// AMContainerResourceRequest, if there is any, takes the place of Resource.
	AMContainerResourceRequest []ResourceRequest       `pb:"17"`
	ApplicationTimeouts        []ApplicationTimeoutMap `pb:"18"`
}

// ReservationID names resources that were booked ahead. rmserver has no such bookings.
type ReservationID struct{}

// defaultMaxAttempts is Hadoop's. An ApplicationMaster assumes it when it decides whether its attempt is the last.
const defaultMaxAttempts = 2

// API converts the submission, with Hadoop's defaults. It leaves out the options that package api lacks.
func (c *ApplicationSubmissionContext) API() (*api.Submission, error) {
	launch, err := c.AMContainerSpec.API()
	if err != nil {
		return nil, err
	}
	size, err := c.amRequest().Capability.API()
	if err != nil {
		return nil, err
	}
	locality, err := c.amLocality()
	if err != nil {
		return nil, err
	}
	sub := &api.Submission{
		ID:          c.ApplicationID.API().String(),
		Name:        cmp.Or(c.ApplicationName, NotAvailable),
		Type:        cmp.Or(c.ApplicationType, "YARN"),
		Queue:       c.Queue,
		Tags:        api.Tags{Tag: c.ApplicationTags},
		Launch:      launch,
		Size:        api.Size{MemoryMB: size.MemoryMB, VCores: cmp.Or(size.VCores, 1)},
		MaxAttempts: defaultMaxAttempts,
		NodeLabel:   strings.TrimSpace(c.NodeLabelExpression),
		Instances:   1,
		Master:      true,
		Locality:    locality,
	}
	if c.Priority != nil {
		sub.Priority = &c.Priority.Priority
	}
	if c.MaxAppAttempts > 0 {
		sub.MaxAttempts = min(int(c.MaxAppAttempts), api.MaxAttempts)
	}
	for _, timeout := range c.ApplicationTimeouts {
		sub.Timeouts.Timeout = append(sub.Timeouts.Timeout, timeout.API())
	}
	return sub, nil
}

// AMNodeLabel returns the label that is given for the ApplicationMaster alone, or "".
func (c *ApplicationSubmissionContext) AMNodeLabel() string {
	return strings.TrimSpace(valueOr(c.amRequest().NodeLabelExpression, ""))
}

// amRequest returns the request that gives the size and the node label of the ApplicationMaster.
func (c *ApplicationSubmissionContext) amRequest() ResourceRequest {
	for _, request := range c.AMContainerResourceRequest {
		if request.ResourceName == AnyLocation {
			if request.Capability.Memory == 0 {
				request.Capability = c.Resource
			}
			return request
		}
	}
	return ResourceRequest{Capability: c.Resource}
}

// amLocality returns the hosts and racks on which the ApplicationMaster would rather run.
func (c *ApplicationSubmissionContext) amLocality() (locality api.Locality, err error) {
	for _, request := range c.AMContainerResourceRequest {
		switch name := request.ResourceName; {
		case !request.Relaxed():
			return api.Locality{}, unsupported("rmserver does not hold an ApplicationMaster to certain hosts or racks; " +
				"relax its locality, or give those nodes a label")
		case strings.HasPrefix(name, "/"):
			locality.Racks = append(locality.Racks, name)
		case name != AnyLocation:
			locality.Nodes = append(locality.Nodes, name)
		}
	}
	return locality, nil
}
