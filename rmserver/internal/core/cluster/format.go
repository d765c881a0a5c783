package cluster

import (
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// ExpiryTime writes a deadline, or 0 for none, for the wire.
func ExpiryTime(at int64) string {
	if at == 0 {
		return api.Unlimited
	}
	return timestamp(at)
}

func timestamp(ms int64) string { return api.FormatInstant(time.UnixMilli(ms)) }

func duration(ms int64) string {
	return api.FormatDuration(time.Duration(min(ms, api.MaxDuration.Milliseconds())) * time.Millisecond)
}
