package queueconf

import (
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestMovedLifetimeIsNotShortenedIntoThePast(t *testing.T) {
	const longest = 777 * time.Second
	submitted := time.Date(2030, 1, 31, 18, 0, 0, 241e6, time.UTC)
	err := CheckMovedLifetime(Lifetime{Submitted: submitted, Elapsed: longest - time.Second}, "root.etl", longest)
	wantError(t, err, api.CodeOverQueueLimit, "queue", "shorten it to expire by 2030-01-31T18:12:57.241+0000,")
	err = CheckMovedLifetime(Lifetime{Submitted: submitted, Elapsed: longest}, "root.etl", longest)
	wantError(t, err, api.CodeOverQueueLimit, "queue", "it is older than that already, so choose another queue")
}
