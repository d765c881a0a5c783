package queueconf

import (
	"fmt"
	"slices"
	"testing"
)

func TestStoredTextIsReadAsAValueAndNormalized(t *testing.T) {
	const unset, inexpressible, malformed = "unset", "inexpressible", "malformed"
	for _, c := range []struct{ key, text, value, normalized string }{
		{KeyCapacity, " 33.330 ", "33.33%", "33.33"},
		{KeyCapacity, "[memory=2Gi]", "[memory=2048,vcores=0]", "[memory=2048,vcores=0]"},
		{KeyCapacity, "-1", inexpressible, ""},
		{KeyCapacity, "[memory=1,yarn.io/gpu=1]", inexpressible, ""},
		{KeyCapacity, "33,3", malformed, ""},
		{KeyMaxCapacity, "-1.0", "100%", "100"},
		{KeyMaxCapacity, "[memory=2Gi]", "[memory=2048]", "[memory=2048]"},
		{KeyMaxCapacity, "3W", inexpressible, ""},
		{KeyState, "stopped", "STOPPED", "STOPPED"},
		{KeyState, "DRAINING", malformed, ""},
		{KeyOrderingPolicy, "Fair", "fair", "fair"},
		{KeyOrderingPolicy, "fifo-with-partitions", inexpressible, ""},
		{KeyResourceCalculator, memoryCalculator, "memory", memoryCalculator},
		{KeyDisablePreemption, "TRUE", "true", "true"},
		{keyPriority, "-1", "-1", "-1"},
		{KeyMaxApplications, "-1", unset, ""},
		{KeyMaxApplications, "2147483648", inexpressible, ""},
		{KeyMaxApplications, "0.25", malformed, ""},
		{KeyUserLimitFactor, "-1.0", "-1", "-1"},
		{KeyUserLimitFactor, "-2", inexpressible, ""},
		{KeyUserLimitFactor, "NaN", malformed, ""},
		{keyMaxAllocation, "memory-mb=512, vcores=2", "[memory=512,vcores=2]", "memory-mb=512,vcores=2"},
		{keyMaxAllocation, "memory=0", inexpressible, ""},
		{KeyMaxLifetime, "05400", "1h30m", "5400"},
		{KeyMaxLifetime, "0", "unlimited", "0"},
		{KeyMaxLifetime, "-2", unset, ""},
		{KeyMaxLifetime, "99999999999999", inexpressible, ""},
		{keyPreemptInterval, "3000", "3s", "3000"},
		{keyPreemptInterval, "2073600001", inexpressible, ""},
		{KeyLabels, "b, a,b", "[a b]", "a,b"},
		{KeyLabels, " ", "[]", " "},
		{KeyDefaultLabel, " ", DefaultPartition, " "},
		{KeySubmitACL, "b,a g", "{[a b] [g]}", "a,b g"},
		{KeySubmitACL, " * ", "{[*] []}", "*"},
		{KeySubmitACL, "*,a", inexpressible, ""},
		{KeyMappings, "u:%user:%user, g : g:root.q", "[u:%user:%user g:g:root.q]", "u:%user:%user,g:g:root.q"},
		{KeyMappings, " ", unset, ""},
		{KeyMappings, "u:ana", malformed, ""},
	} {
		a, _ := slices.Concat(QueueAttributes, MappingAttributes, SchedulerAttributes).Find(c.key)
		value, err := a.Parse(c.text)
		got := fmt.Sprint(value)
		switch {
		case IsInexpressible(err):
			got = inexpressible
		case err != nil:
			got = malformed
		case value == nil:
			got = unset
		}
		if normalized, _ := a.Normalize(c.text); got != c.value || normalized != c.normalized {
			t.Errorf("%s = %q is %s, stored as %q; want %s and %q", c.key, c.text, got, normalized, c.value, c.normalized)
		}
	}
}
