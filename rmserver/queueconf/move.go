package queueconf

import (
	"cmp"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// These checks serve rmserver and the clients of Hadoop, which itself lets a move escape the target's limits.
// A limit of 0 or less is none.

// CheckMovedSize refuses the move of a container to a queue whose largest container is smaller.
func CheckMovedSize(size api.Size, queue string, largest api.Size) error {
	check := func(amount, limit int64, unit, key string) error {
		if limit <= 0 || amount <= limit {
			return nil
		}
		return api.Errorf(api.CodeOverQueueLimit, "queue",
			"the application's container of %d %s is larger than the %d that queue %s allows; choose another queue, or raise %s",
			amount, unit, limit, queue, Key(queue, key))
	}
	return cmp.Or(
		check(size.MemoryMB, largest.MemoryMB, "MB", KeyMaxAllocationMB),
		check(size.VCores, largest.VCores, "vcores", KeyMaxAllocationVCores))
}

// Lifetime is how long an application may live, and how much of that has passed.
type Lifetime struct {
	Submitted time.Time
	Elapsed   time.Duration
	Total     time.Duration // 0 for unlimited
}

// LifetimeOf returns the lifetime that an application's report shows.
func LifetimeOf(app api.App) Lifetime {
	l := Lifetime{Submitted: time.UnixMilli(app.StartedTime), Elapsed: time.Duration(app.ElapsedMs) * time.Millisecond}
	if expiry, _ := app.Timeouts.Of(api.Lifetime).Expiry(); !expiry.IsZero() {
		l.Total = expiry.Sub(l.Submitted)
	}
	return l
}

// CheckMovedLifetime refuses the move of a lifetime to a queue whose maximum is shorter.
func CheckMovedLifetime(l Lifetime, queue string, longest time.Duration) error {
	if longest <= 0 || l.Total != 0 && l.Total <= longest {
		return nil
	}
	has := "an unlimited lifetime"
	if l.Total != 0 {
		has = "a lifetime of " + api.FormatDuration(l.Total)
	}
	remedy := "first shorten it to expire by " + api.FormatInstant(l.Submitted.Add(longest)) + ","
	if l.Elapsed >= longest {
		remedy = "it is older than that already, so" // a lifetime that passes would end it
	}
	return api.Errorf(api.CodeOverQueueLimit, "queue",
		"the application has %s, which is more than the %s that queue %s allows, counted from submission; "+
			"%s choose another queue, or raise %s",
		has, api.FormatDuration(longest), queue, remedy, Key(queue, KeyMaxLifetime))
}
