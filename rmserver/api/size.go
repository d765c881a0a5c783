package api

import (
	"fmt"
	"math"
)

// Size is an amount of memory and vcores.
type Size struct {
	MemoryMB int64 `json:"memory"`
	VCores   int64 `json:"vCores"`
}

func (s Size) String() string {
	if s.VCores == 1 {
		return fmt.Sprintf("%d MB and 1 vcore", s.MemoryMB)
	}
	return fmt.Sprintf("%d MB and %d vcores", s.MemoryMB, s.VCores)
}

// maxAmount keeps the sum over every container of a cluster far from overflow.
const maxAmount = math.MaxInt32

func (s Size) validate(field string) error {
	if s.MemoryMB == 0 {
		return invalid(field+".memory", "it is missing or 0; give megabytes, from 1 to %d", maxAmount)
	}
	if s.MemoryMB < 1 || s.MemoryMB > maxAmount {
		return invalid(field+".memory", "%d is not a size; give megabytes, from 1 to %d", s.MemoryMB, maxAmount)
	}
	if s.VCores < 1 || s.VCores > maxAmount {
		return invalid(field+".vCores", "%d is not a number of vcores; give one from 1 to %d", s.VCores, maxAmount)
	}
	return nil
}

// Resource is a [Size] in the long form of Hadoop's replies.
type Resource Size

// MarshalJSON repeats the two amounts under resourceInformations, as Hadoop does.
func (r Resource) MarshalJSON() ([]byte, error) {
	const information = `{"maximumAllocation":9223372036854775807,"minimumAllocation":0,` +
		`"name":%q,"resourceType":"COUNTABLE","units":%q,"value":%d}`
	return fmt.Appendf(nil,
		`{"memory":%d,"vCores":%d,"resourceInformations":{"resourceInformation":[`+information+`,`+information+`]}}`,
		r.MemoryMB, r.VCores, "memory-mb", "Mi", r.MemoryMB, "vcores", "", r.VCores), nil
}
