package queueconf

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Default returns the configuration of a new server: one queue that has everything.
func Default() map[string]string {
	return map[string]string{
		queueKey(api.RootQueue, keyQueues):      defaultQueue,
		queueKey(defaultQueuePath, KeyCapacity): "1w",
	}
}

// Parse checks props and resolves what is in force. An empty value counts as
// absent. An error is an [*api.Error] whose Field is the full key at fault.
func Parse(props map[string]string) (*Config, error) {
	props = trimKeys(props)
	maps.DeleteFunc(props, func(_, value string) bool { return value == "" })
	t, err := readTree(props, anyTree, tree{}, nil)
	if err != nil {
		return nil, err
	}
	return resolve(props, t, &Config{}, slices.Collect(maps.Keys(props)))
}

// Refusals returns every key of props that [Parse] would refuse, with the reason.
// A fault in the tree itself hides all others.
func Refusals(props map[string]string) []api.ConfWarning {
	props = trimKeys(props)
	t, err := readTree(props, anyTree, tree{}, nil)
	if e, ok := errors.AsType[*api.Error](err); ok {
		return []api.ConfWarning{{Key: e.Field, Message: strings.TrimPrefix(e.Message, e.Field+": ")}}
	}
	found := &findings{thorough: true, nearest: map[string]string{}}
	read(props, t, &Config{}, slices.Collect(maps.Keys(props)), found)
	return found.refusals
}

// trimKeys copies props without the space around keys, of which Hadoop's own
// file has some. Of two spellings of a key, the one without space wins.
func trimKeys(props map[string]string) map[string]string {
	var padded []string
	for key := range props {
		if key != strings.TrimSpace(key) {
			padded = append(padded, key)
		}
	}
	slices.Sort(padded)
	trimmed := maps.Clone(props)
	for _, key := range padded {
		delete(trimmed, key)
		if _, taken := trimmed[strings.TrimSpace(key)]; !taken {
			trimmed[strings.TrimSpace(key)] = props[key]
		}
	}
	return trimmed
}

func (c *Config) readCluster(s *section) {
	c.MemoryOnly = readMemoryOnly(s)
	c.MinAllocation = api.Size{
		MemoryMB: s.whole(keyClusterMinMB, 64, 1, NoLimit),
		VCores:   s.whole(keyClusterMinVCores, 1, 1, NoLimit),
	}
	c.MaxApplications = s.count(global+KeyMaxApplications, defaultMaxApplications, 0)
	c.MaxPriority = int32(s.whole(keyClusterMaxPriority, math.MaxInt32, 0, math.MaxInt32))

	c.MaxParallelPerUser = s.count(keyParallelPerUser, NoLimit, 0)
	c.MaxParallelByUser = map[string]int{}
	for name, user := range s.matching(keyParallelByUser) {
		c.MaxParallelByUser[user] = s.count(name, c.MaxParallelPerUser, 0)
	}

	c.Locality = Locality{
		NodeDelay: s.count(KeyNodeLocalityDelay, 40, -1),
		RackDelay: s.count(keyRackDelay, -1, -1),
		FullReset: s.flag(keyFullReset, true),
		Round:     s.millis(keyLocalityRound, 1000, 1),
	}
	c.Preemption = Preemption{
		Enabled:     s.flag(KeyPreemption, false),
		ObserveOnly: s.flag(keyPreemptObserve, false),
		Interval:    s.millis(keyPreemptInterval, 3000, 1),
		Warning:     s.millis(keyPreemptWarning, 15000, 0),
		PerRound:    s.fraction(keyPreemptPerRound, 0.1),
		Factor:      s.fraction(keyPreemptFactor, 0.2),
		DeadZone:    s.number(keyPreemptDeadZone, 0.1, NoLimit, "a number of 0 or more, such as 0.1 for 10% above the guarantee"),
	}
}

func readMemoryOnly(s *section) bool {
	const javaPackage = "org.apache.hadoop.yarn.util.resource."
	text := s.text(keyCalculator)
	switch strings.TrimPrefix(strings.ToLower(text), javaPackage) {
	case "defaultresourcecalculator":
		return true
	case "dominantresourcecalculator", "":
	default:
		s.unsupported(keyCalculator, "rmserver has no calculator %q; choose %sDominantResourceCalculator (memory and vcores) or %[2]sDefaultResourceCalculator (memory alone)", text, javaPackage)
	}
	return false
}
