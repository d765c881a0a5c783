package queueconf

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func readClusterMaximum(r *reader, minAllocation api.Size) api.Size {
	read := func(name, minKey string, low int64) int64 {
		n := r.integer(name, NoLimit, 1, NoLimit)
		if n < low {
			r.invalid(name, "%d is below the smallest container, %d; raise it, or lower %s", n, low, minKey)
		}
		return n
	}
	return api.Size{
		MemoryMB: read(keyClusterMaxMB, keyClusterMinMB, minAllocation.MemoryMB),
		VCores:   read(keyClusterMaxVCores, keyClusterMinVCores, minAllocation.VCores),
	}
}

// readMaxAllocation lets a child exceed its parent, as Hadoop does, but not the cluster.
func (q *Queue) readMaxAllocation(r *reader, parent *Queue, d queueDefaults) {
	combined := readSize(r, keyMaxAllocation)
	read := func(name string, fromCombined, inherited, low, high int64, minKey, maxKey string) (limit int64, key string) {
		n := r.integer(name, -1, -1, NoLimit)
		if fromCombined != -1 {
			r.ignoreIfSet(name, "%s takes its place", q.Key(keyMaxAllocation))
			name, n = keyMaxAllocation, fromCombined
		}
		switch {
		case n == -1 && inherited == high:
			return inherited, maxKey
		case n == -1:
			n = inherited
		case n < low:
			r.invalid(name, "%d is below the smallest container, %d, so nothing could run; raise it, or lower %s", n, low, minKey)
		case n > high:
			r.invalid(name, "%d is above the cluster's largest container, %d; lower it, or raise %s", n, high, maxKey)
		}
		return n, q.Key(name)
	}
	q.MaxAllocation.MemoryMB, q.MaxMemoryKey = read(KeyMaxAllocationMB, combined.MemoryMB, parent.MaxAllocation.MemoryMB,
		d.minAllocation.MemoryMB, d.maxAllocation.MemoryMB, keyClusterMinMB, keyClusterMaxMB)
	q.MaxAllocation.VCores, q.MaxVCoresKey = read(KeyMaxAllocationVCores, combined.VCores, parent.MaxAllocation.VCores,
		d.minAllocation.VCores, d.maxAllocation.VCores, keyClusterMinVCores, keyClusterMaxVCores)
}

var (
	sizeItem  = regexp.MustCompile(`^(\S+?)\s*=\s*(\d{1,10})\s*(?:([mgt])[ib]?)?$`)
	megabytes = map[string]int64{"": 1, "m": 1, "g": 1 << 10, "t": 1 << 20}
)

// readSize reads memory-mb=4096,vcores=2. A resource that is left out is -1.
func readSize(r *reader, name string) api.Size {
	size := api.Size{MemoryMB: -1, VCores: -1}
	for _, item := range SplitList(strings.Trim(r.text(name), "[]")) {
		parts := sizeItem.FindStringSubmatch(strings.ToLower(item))
		if parts == nil {
			r.invalid(name, "%q is not an amount; write the size as memory-mb=4096,vcores=2", item)
			break
		}
		resource, unit := parts[1], parts[3]
		n, _ := strconv.ParseInt(parts[2], 10, 64) // the pattern allows only ten digits
		switch isMemory := resource == "memory" || resource == "memory-mb"; {
		case isMemory && size.MemoryMB == -1:
			size.MemoryMB = n * megabytes[unit]
		case resource == "vcores" && size.VCores == -1 && unit == "":
			size.VCores = n
		case isMemory || resource == "vcores":
			r.invalid(name, "%q repeats a resource or gives vcores a unit; write the size as memory-mb=4096,vcores=2", item)
		default:
			r.unsupported(name, "rmserver schedules only memory-mb and vcores; remove %q", item)
		}
	}
	return size
}
