package hadoop

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const keyLegacyMode = api.ConfPrefix + "legacy-queue-mode.enabled"

// checkShares finds the capacities in after that this Hadoop would refuse. It judges
// only the siblings that differ from before, and passes whatever it cannot read.
func (b *Backend) checkShares(ctx context.Context, before, after confKeys) error {
	info, err := b.rest.Info(ctx)
	if err != nil {
		return err
	}
	for _, parent := range after.tree(api.RootQueue) {
		if shares := after.shares(parent); len(shares) > 0 && !slices.Equal(shares, before.shares(parent)) {
			if err := after.checkSiblings(parent, shares, info); err != nil {
				return err
			}
		}
	}
	return nil
}

// share is a queue's capacity on unlabelled nodes, as it is stored.
type share struct{ queue, text string }

func (k confKeys) shares(parent string) (shares []share) {
	for _, child := range k.children(parent) {
		shares = append(shares, share{child, k[queueKey(child, "capacity")]})
	}
	return shares
}

func (k confKeys) checkSiblings(parent string, shares []share, info api.ClusterInfo) error {
	if k.is(keyLegacyMode, "false") && info.AtLeast(3, 4) {
		return nil
	}
	var total float64
	examples := map[api.CapacityMode]string{}
	for _, s := range shares {
		c, err := api.ParseCapacity(s.text)
		if err != nil && s.text != "" {
			return nil // Hadoop reads more, such as a resource of the cluster's own
		}
		if c != (api.Capacity{}) {
			examples[c.Memory.Mode], total = s.queue+" has "+c.String(), total+c.Memory.Value
		}
	}
	const together = "change them in one request, as yarn_queue_tree does"
	own, _ := api.ParseCapacity(k[queueKey(parent, "capacity")])
	mayBeZero := k.is(queueKey(parent, "allow-zero-capacity-sum"), "true") ||
		(parent != api.RootQueue && (own.Memory.Mode != api.Percent || own.Memory.Value == 0))
	switch weight, size := examples[api.Weight], examples[api.Absolute]; {
	case weight != "" && !info.AtLeast(3, 4):
		return api.Errorf(api.CodeUnsupported, "", "the queue %s, and Hadoop %s has no weights; give it and its siblings percentages that total 100, "+
			"or upgrade to 3.4", weight, info.HadoopVersion)
	case len(examples) > 1:
		mixed := slices.DeleteFunc([]string{weight, size, examples[api.Percent]}, func(s string) bool { return s == "" })
		return api.Errorf(api.CodeInvalid, "", "the queue %s, which Hadoop does not let siblings mix; give them all percentages, all weights or all sizes, "+
			"and %s; or, from Hadoop 3.4, first set %s to false", strings.Join(mixed, " and "), together, keyLegacyMode)
	case weight == "" && size == "" && math.Abs(total-100) > 0.0501 && (total > 0.05 || !mayBeZero):
		return api.Errorf(api.CodeInvalid, "", "the capacities under %s would total %.6g%%, and Hadoop requires 100%% after every change; %s", parent, total, together)
	}
	return nil
}

// confRemedies completes Hadoop's refusals, which it finds by a fragment.
var confRemedies = []struct{ fragment, remedy string }{
	{"can not be decreased", "Hadoop lowers a queue's largest container only when it starts, so keep the size or replace the queue"},
	{"larger than the cluster setting", "lower it, or raise yarn.scheduler.maximum-allocation-mb and -vcores in yarn-site.xml"},
	{"ordering policy", "a leaf takes fifo or fair, and only a queue that has children by then utilization or priority-utilization"},
	{"capacity sum", "give the siblings percentages that total 100, for each label too"},
	{"Illegal capacity of", "give the siblings percentages that total 100, for each label too"},
	{"does not exist", "change the queue mapping that names it, in the same request or before"},
	{"concurrent active users", "lower the user's weight, or the queue's minimum-user-limit-percent"},
	{"For input string", "give that setting a number"},
}

// explainConfRefusal gives Hadoop's refusal to read or change its configuration a cause and a remedy.
func explainConfRefusal(err error, u api.ConfUpdate) error {
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok {
		return err
	}
	e := *refusal
	text := strings.TrimPrefix(e.Message, "Failed to re-init queues : ")
	// To undo a change that fails late, Hadoop removes the new queues, and reports that failure instead.
	masked := slices.ContainsFunc(u.Add, func(add api.QueueUpdate) bool { return strings.Contains(text, add.Path+" cannot be deleted") })
	switch {
	case strings.Contains(text, "mutable") || strings.Contains(text, "MutableConf"):
		e.Code, e.Message = api.CodeUnsupported, "this Hadoop keeps its queues in a file, as it does by default, and will neither show nor change "+
			"their configuration over REST; with the capacity scheduler, set yarn.scheduler.configuration.store.class in yarn-site.xml "+
			"to leveldb, or to zk or fs under HA, and restart the ResourceManager. From then on it reads capacity-scheduler.xml only to fill "+
			"an empty store, and refuses yarn rmadmin -refreshQueues"
	case e.Code == api.CodeForbidden:
		e.Message += "; the scheduler's configuration is for the users in yarn.admin.acl"
	case e.Code != api.CodeInvalid && (e.Code != api.CodeInternal || e.Exception == ""):
	case masked || e.Code == api.CodeInternal || text == "null" || strings.HasSuffix(text, "400 Bad Request"):
		e.Code, e.Message = api.CodeInvalid, "Hadoop refused the request without giving the cause, which is in the ResourceManager's log; "+
			"check the queues that mappings name, and the values that change"
		if e.Exception != "" && !strings.Contains(text, e.Exception) {
			e.Message += " (" + text + ")"
		}
	default:
		e.Message = "Hadoop refuses: " + strings.TrimSuffix(text, ".")
		if i := slices.IndexFunc(confRemedies, func(r struct{ fragment, remedy string }) bool { return strings.Contains(text, r.fragment) }); i >= 0 {
			e.Message = fmt.Sprintf("%s; %s", e.Message, confRemedies[i].remedy)
		}
	}
	return &e
}

// confWarnings names the changed keys that a running Hadoop does not read again.
func confWarnings(before, after confKeys) (warnings []api.ConfWarning) {
	if key := api.ConfPrefix + "resource-calculator"; before[key] != after[key] {
		warnings = append(warnings, api.ConfWarning{Key: key, Message: "Hadoop reads it only when the ResourceManager starts; restart that to put it in force"})
	}
	return warnings
}
