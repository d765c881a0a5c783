package record

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// Timeouts is the stored form of the timeouts other than the lifetime: durations, with
// 0 for none. Only this file names its fields. Other code goes by [api.TimeoutType],
// through the methods of [Spec] and [App].
//
// It is embedded, and not an array with a MarshalJSON, because the format has these
// keys in the middle of their records and a custom encoder would slow every commit.
type Timeouts struct {
	QueueLimitMs int64 `json:"queueLimitMs,omitempty"`
	RunLimitMs   int64 `json:"runLimitMs,omitempty"`
}

func (t *Timeouts) field(typ api.TimeoutType) *int64 {
	switch typ {
	case api.QueueTime:
		return &t.QueueLimitMs
	case api.RunTime:
		return &t.RunLimitMs
	default:
		panic("record: no field stores the timeout " + typ)
	}
}

// Limit is a timeout as it was requested: a timestamp, a duration, or neither for no
// limit. Only a lifetime can be a timestamp.
type Limit struct {
	At      int64 `json:"at,omitempty"`
	TotalMs int64 `json:"totalMs,omitempty"`
}

// Timeout returns the requested timeout of a type, and false if the submission has none.
func (s *Spec) Timeout(typ api.TimeoutType) (Limit, bool) {
	if typ != api.Lifetime {
		ms := *s.field(typ)
		return Limit{TotalMs: ms}, ms != 0
	}
	if s.Lifetime == nil {
		return Limit{}, false
	}
	return *s.Lifetime, true
}

// SetTimeout sets the requested timeout of a type.
func (s *Spec) SetTimeout(typ api.TimeoutType, limit Limit) {
	if typ == api.Lifetime {
		s.Lifetime = &limit
	} else {
		*s.field(typ) = limit.TotalMs
	}
}

// TimeoutMs returns the duration of the timeout of a type, and 0 for none.
func (a *App) TimeoutMs(typ api.TimeoutType) int64 {
	switch {
	case typ != api.Lifetime:
		return *a.field(typ)
	case a.Expiry == 0:
		return 0
	}
	return a.Expiry - a.Submitted
}

// SetTimeoutMs sets the duration of the timeout of a type. 0 removes it.
func (a *App) SetTimeoutMs(typ api.TimeoutType, ms int64) {
	switch {
	case typ != api.Lifetime:
		*a.field(typ) = ms
	case ms == 0:
		a.Expiry = 0
	default:
		a.Expiry = a.Submitted + ms
	}
}
