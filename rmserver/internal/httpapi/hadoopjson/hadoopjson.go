// Package hadoopjson has the shapes of Hadoop's REST API, with every field that its
// clients may expect. Package api has only the fields that are worth reading.
//
// Each shape is built from a result of package service, and decides nothing.
package hadoopjson

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// Origin is the server's address as the caller reached it. Logs come through the
// server, so this also stands wherever Hadoop gives a node's own HTTP address.
type Origin struct{ Scheme, Host string }

// URL returns the address of an absolute path.
func (o Origin) URL(path string) string { return o.Scheme + "://" + o.Host + path }

// trackingURL is an application's page. The web UI answers at the path that Hadoop's does.
func (o Origin) trackingURL(appID string) string { return o.URL("/cluster/app/" + appID) }

func (o Origin) logURL(containerID string) string {
	return o.URL(api.BasePath + "/containers/" + containerID + "/logs/" + api.Stdout)
}

// notAvailable is Hadoop's word for a value that is missing.
const notAvailable = "N/A"

// ResourceMap is an amount of each resource, as Hadoop writes a map.
type ResourceMap struct {
	Entries [2]ResourceEntry `json:"entry"`
}

// ResourceEntry is one entry of a [ResourceMap].
type ResourceEntry struct {
	Key   string `json:"key"`
	Value int64  `json:"value"`
}

func newResourceMap(memory, vcores int64) ResourceMap {
	return ResourceMap{[2]ResourceEntry{{"memory-mb", memory}, {"vcores", vcores}}}
}

// ResourceUsage is what a queue, a user or an application holds.
type ResourceUsage struct {
	Partitions []PartitionUsage `json:"resourceUsagesByPartition"`
}

// PartitionUsage is the part of a [ResourceUsage] that is in one partition.
type PartitionUsage struct {
	Partition   string       `json:"partitionName"`
	Used        api.Resource `json:"used"`
	Reserved    api.Resource `json:"reserved"`
	Pending     api.Resource `json:"pending"`
	AMUsed      api.Resource `json:"amUsed"`
	AMLimit     api.Resource `json:"amLimit"`
	UserAMLimit api.Resource `json:"userAmLimit"`
}
