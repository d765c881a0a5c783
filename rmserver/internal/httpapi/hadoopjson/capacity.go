package hadoopjson

import (
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/metrics"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// CapacityPercentages are those of a [service.QueuePartition].
type CapacityPercentages struct {
	Capacity             float64 `json:"capacity"`
	MaxCapacity          float64 `json:"maxCapacity"`
	UsedCapacity         float64 `json:"usedCapacity"`
	AbsoluteCapacity     float64 `json:"absoluteCapacity"`
	AbsoluteMaxCapacity  float64 `json:"absoluteMaxCapacity"`
	AbsoluteUsedCapacity float64 `json:"absoluteUsedCapacity"`
	Weight               float64 `json:"weight"`
	NormalizedWeight     float64 `json:"normalizedWeight"`
}

func newCapacityPercentages(p *service.QueuePartition) CapacityPercentages {
	return CapacityPercentages{
		Capacity: p.Capacity, MaxCapacity: p.MaxCapacity, UsedCapacity: p.UsedCapacity,
		AbsoluteCapacity: p.AbsoluteCapacity, AbsoluteMaxCapacity: p.AbsoluteMaxCapacity, AbsoluteUsedCapacity: p.AbsoluteUsedCapacity,
		Weight: p.Weight, NormalizedWeight: p.NormalizedWeight,
	}
}

// Capacities holds a queue's capacity in each partition.
type Capacities struct {
	Partitions []PartitionCapacities `json:"queueCapacitiesByPartition"`
}

// PartitionCapacities is a queue's capacity in one partition, as configured and in effect.
type PartitionCapacities struct {
	Partition string `json:"partitionName"`
	CapacityPercentages
	CapacityVector    CapacityVector `json:"queueCapacityVectorInfo"`
	MaxAMLimitPercent float64        `json:"maxAMLimitPercentage"`
	ConfiguredMin     api.Resource   `json:"configuredMinResource"`
	ConfiguredMax     api.Resource   `json:"configuredMaxResource"`
	EffectiveMin      api.Resource   `json:"effectiveMinResource"`
	EffectiveMax      api.Resource   `json:"effectiveMaxResource"`
}

func newPartitionCapacities(configured queueconf.Share, p *service.QueuePartition) PartitionCapacities {
	return PartitionCapacities{
		Partition:           p.Label,
		CapacityPercentages: newCapacityPercentages(p),
		CapacityVector:      newCapacityVector(configured.Capacity),
		MaxAMLimitPercent:   metrics.Percent(configured.AMFraction, 1),
		ConfiguredMin:       absoluteAmounts(configured.Capacity),
		ConfiguredMax:       absoluteAmounts(configured.Maximum),
		EffectiveMin:        api.Resource(p.Guaranteed),
		EffectiveMax:        api.Resource(p.Maximum),
	}
}

// absoluteAmounts gives 0 for a resource whose capacity is a percentage or a weight.
func absoluteAmounts(c api.Capacity) api.Resource {
	var amounts api.Resource
	if c.Memory.Mode == api.Absolute {
		amounts.MemoryMB = int64(c.Memory.Value)
	}
	if c.VCores.Mode == api.Absolute {
		amounts.VCores = int64(c.VCores.Value)
	}
	return amounts
}

// CapacityVector is a configured capacity, as text and by resource.
type CapacityVector struct {
	Text    string                `json:"configuredCapacityVector"`
	Entries []CapacityVectorEntry `json:"capacityVectorEntries"`
}

// CapacityVectorEntry is the configured capacity in one resource.
type CapacityVectorEntry struct {
	Resource string `json:"resourceName"`
	Value    string `json:"resourceValue"`
}

func newCapacityVector(c api.Capacity) CapacityVector {
	memory, vcores := formatAmount(c.Memory), formatAmount(c.VCores)
	return CapacityVector{
		Text:    fmt.Sprintf("[memory-mb=%s,vcores=%s]", memory, vcores),
		Entries: []CapacityVectorEntry{{"memory-mb", memory}, {"vcores", vcores}},
	}
}

// formatAmount writes the number as Java does, always with a decimal point.
func formatAmount(amount api.Amount) string {
	text := amount.String()
	number := strings.TrimRight(text, "%w")
	if strings.Contains(number, ".") {
		return text
	}
	return number + ".0" + text[len(number):]
}
