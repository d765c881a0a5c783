package hadoop

import (
	"context"
	"strconv"
)

// fairIncrementKeys set what the Fair Scheduler rounds memory by. The first that is set counts.
var fairIncrementKeys = []string{"yarn.resource-types.memory-mb.increment-allocation", "yarn.scheduler.increment-allocation-mb"}

const defaultFairIncrementMB = 1024

// rounding is how the scheduler sizes a container: it raises the memory to the minimum, and then to a multiple of the step.
type rounding struct {
	minimumMB int64
	stepMB    int64 // 0 if unknown
}

// down returns the largest size up to mb that the scheduler leaves as it is, or 0 if none is known.
func (r rounding) down(mb int64) int64 {
	if r.stepMB <= 0 || mb-mb%r.stepMB < r.minimumMB {
		return 0
	}
	return mb - mb%r.stepMB
}

// rounding asks Hadoop for its settings. The step is the minimum, except on the Fair Scheduler.
func (b *Backend) rounding(ctx context.Context) (rounding, error) {
	text, err := b.property(ctx, "yarn.scheduler.minimum-allocation-mb")
	if err != nil || text == "" { // it has a default, so a gateway hides the settings
		return rounding{}, err
	}
	minimum, _ := strconv.ParseInt(text, 10, 64)
	scheduler, err := b.scheduler(ctx)
	if err != nil || scheduler != fairScheduler {
		return rounding{minimum, minimum}, err
	}
	for _, key := range fairIncrementKeys {
		if text, err := b.property(ctx, key); err != nil || text != "" {
			step, _ := strconv.ParseInt(text, 10, 64) // one with a unit stays unknown
			return rounding{minimum, step}, err
		}
	}
	return rounding{minimum, defaultFairIncrementMB}, nil
}
