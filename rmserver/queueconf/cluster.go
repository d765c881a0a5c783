package queueconf

import (
	"math"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// defaultMaxApplications is far above Hadoop's 10,000, since each leaf gets only
// its share of it and a waiting application costs little here.
const defaultMaxApplications = 500_000

// The Java classes that [KeyResourceCalculator] names.
const (
	calculatorPackage  = "org.apache.hadoop.yarn.util.resource."
	dominantCalculator = calculatorPackage + "DominantResourceCalculator"
	memoryCalculator   = calculatorPackage + "DefaultResourceCalculator"
)

func (c *Config) readCluster(r *reader) {
	c.MemoryOnly = readMemoryOnly(r)
	c.MinAllocation = api.Size{
		MemoryMB: r.integer(keyClusterMinMB, 64, 1, NoLimit),
		VCores:   r.integer(keyClusterMinVCores, 1, 1, NoLimit),
	}
	c.MaxApplications = r.count(confPrefix+KeyMaxApplications, defaultMaxApplications, 0)
	c.MaxPriority = int32(r.integer(keyClusterMaxPriority, math.MaxInt32, 0, math.MaxInt32))

	c.MaxParallelPerUser = r.count(keyParallelPerUser, NoLimit, 0)
	c.MaxParallelByUser = map[string]int{}
	for name, user := range r.matching(keyParallelByUser) {
		c.MaxParallelByUser[user] = r.count(name, c.MaxParallelPerUser, 0)
	}

	c.Locality = Locality{
		NodeDelay: r.count(KeyNodeLocalityDelay, 40, -1),
		RackDelay: r.count(keyRackDelay, -1, -1),
		FullReset: r.boolean(keyFullReset, true),
		Round:     r.millis(keyLocalityRound, 1000, 1),
	}
	c.Preemption = Preemption{
		Enabled:     r.boolean(KeyPreemption, false),
		ObserveOnly: r.boolean(keyPreemptObserve, false),
		Interval:    r.millis(keyPreemptInterval, 3000, 1),
		Warning:     r.millis(keyPreemptWarning, 15000, 0),
		PerRound:    r.fraction(keyPreemptPerRound, 0.1),
		Factor:      r.fraction(keyPreemptFactor, 0.2),
		DeadZone:    r.number(keyPreemptDeadZone, 0.1, NoLimit, "a number of 0 or more, such as 0.1 for 10% above the guarantee"),
	}
}

func readMemoryOnly(r *reader) bool {
	text := r.text(KeyResourceCalculator)
	switch strings.TrimPrefix(strings.ToLower(text), calculatorPackage) {
	case "defaultresourcecalculator":
		return true
	case "dominantresourcecalculator", "":
	default:
		r.unsupported(KeyResourceCalculator, "rmserver has no calculator %q; choose %s (memory and vcores) or %s (memory alone)",
			text, dominantCalculator, memoryCalculator)
	}
	return false
}
