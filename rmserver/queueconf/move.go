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

// CheckMovedLifetime refuses the move of a lifetime, or 0 for none, to a queue whose maximum is shorter.
func CheckMovedLifetime(lifetime time.Duration, queue string, longest time.Duration) error {
	if longest <= 0 || lifetime != 0 && lifetime <= longest {
		return nil
	}
	has := "an unlimited lifetime"
	if lifetime != 0 {
		has = "a lifetime of " + api.FormatDuration(lifetime)
	}
	return api.Errorf(api.CodeOverQueueLimit, "queue",
		"the application has %s, which is more than the %s that queue %s allows; shorten it first, choose another queue, or raise %s",
		has, api.FormatDuration(longest), queue, Key(queue, KeyMaxLifetime))
}
