package hadoop

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// byPartition is the figures that Hadoop gives for each label, of a queue or of a user in it.
type byPartition struct {
	Capacities struct {
		Partitions api.List[struct {
			PartitionName                              string
			MaxCapacity, MaxAMLimitPercentage          float64
			EffectiveMinResource, EffectiveMaxResource api.Size
		}] `json:"queueCapacitiesByPartition"`
	}
	Resources usage
}

// usage is what a queue, a user or an application holds on the nodes with each label.
type usage struct {
	Partitions api.List[struct {
		PartitionName string
		Used, AMUsed  api.Size
	}] `json:"resourceUsagesByPartition"`
}

// share is the limits and the use of memory on the nodes with one label.
type share struct {
	guaranteeMB, maximumMB int64
	maxPercent, amPercent  float64
	usedMB, amUsedMB       int64 // reservations included
}

func (b *byPartition) share(label string) (s share) {
	for _, p := range b.Capacities.Partitions {
		if p.PartitionName == label {
			s.guaranteeMB, s.maximumMB = p.EffectiveMinResource.MemoryMB, p.EffectiveMaxResource.MemoryMB
			s.maxPercent, s.amPercent = p.MaxCapacity, p.MaxAMLimitPercentage
		}
	}
	for _, p := range b.Resources.Partitions {
		if p.PartitionName == label {
			s.usedMB, s.amUsedMB = p.Used.MemoryMB, p.AMUsed.MemoryMB
		}
	}
	return s
}

// userInfo is Hadoop's report on one user of a leaf.
type userInfo struct {
	Name         string   `json:"username"`
	Weight       float64  `json:"userWeight"`
	Used         api.Size `json:"resourcesUsed"`
	Limit        api.Size `json:"userResourceLimit"`
	NotActivated int64    `json:"numPendingApplications"`
	byPartition
}

// user returns the report on a user. One who is not listed holds nothing.
func (q *queueInfo) user(name string) *userInfo {
	for i, user := range q.Users.User {
		if user.Name == name {
			return &q.Users.User[i]
		}
	}
	return &userInfo{Name: name, Weight: 1}
}

func (q *queueInfo) isFIFO() bool { return strings.EqualFold(q.Order, "fifo") }
