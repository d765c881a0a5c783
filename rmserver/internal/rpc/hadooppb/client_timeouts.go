package hadooppb

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// ApplicationTimeoutType names a clock that can end an application. Hadoop has only the lifetime.
type ApplicationTimeoutType int32

var timeoutTypes = enum[ApplicationTimeoutType, api.TimeoutType]{1: api.Lifetime}

// ApplicationTimeoutMap is a timeout of a submission.
type ApplicationTimeoutMap struct {
	ApplicationTimeoutType ApplicationTimeoutType `pb:"1"`
	Timeout                int64                  `pb:"2"` // in seconds
}

// API converts the timeout.
func (t ApplicationTimeoutMap) API() api.TimeoutSetting {
	return api.TimeoutSetting{Type: timeoutTypes.name(t.ApplicationTimeoutType), TotalSeconds: new(float64(t.Timeout))}
}

// UpdateApplicationTimeoutsRequest moves an application's deadline.
type UpdateApplicationTimeoutsRequest struct {
	ApplicationID       ApplicationID                 `pb:"1"`
	ApplicationTimeouts []ApplicationUpdateTimeoutMap `pb:"2"`
}

// UpdateApplicationTimeoutsResponse has the deadlines that were set.
type UpdateApplicationTimeoutsResponse struct {
	ApplicationTimeouts []ApplicationUpdateTimeoutMap `pb:"1"`
}

// ApplicationUpdateTimeoutMap is a new deadline.
type ApplicationUpdateTimeoutMap struct {
	ApplicationTimeoutType ApplicationTimeoutType `pb:"1"`
	ExpireTime             string                 `pb:"2"`
}

// API converts the deadline.
func (t ApplicationUpdateTimeoutMap) API() api.TimeoutSetting {
	return api.TimeoutSetting{Type: timeoutTypes.name(t.ApplicationTimeoutType), ExpiryTime: t.ExpireTime}
}

// AppTimeoutsMap is a deadline in a report, under its type.
type AppTimeoutsMap struct {
	ApplicationTimeoutType ApplicationTimeoutType `pb:"1"`
	ApplicationTimeout     ApplicationTimeout     `pb:"2"`
}

// ApplicationTimeout is a deadline in a report.
type ApplicationTimeout struct {
	ApplicationTimeoutType ApplicationTimeoutType `pb:"1"`
	ExpireTime             string                 `pb:"2"`
	RemainingTime          int64                  `pb:"3"` // in seconds
}

// NewAppTimeouts converts those of an application's timeouts that Hadoop has a type for.
func NewAppTimeouts(timeouts api.Timeouts) []AppTimeoutsMap {
	lifetime, typ := timeouts.Of(api.Lifetime), timeoutTypes.number(api.Lifetime)
	return []AppTimeoutsMap{{
		ApplicationTimeoutType: typ,
		ApplicationTimeout: ApplicationTimeout{
			ApplicationTimeoutType: typ, ExpireTime: lifetime.ExpiryTime, RemainingTime: lifetime.RemainingSeconds,
		},
	}}
}
