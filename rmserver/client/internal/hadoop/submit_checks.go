package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// maxTypeLength is where Hadoop silently cuts an application's type.
const maxTypeLength = 20

// CheckSubmission refuses what Hadoop would drop or change.
func (b *Backend) CheckSubmission(ctx context.Context, s api.Submission) error {
	err := checkSubmission(s)
	if err == nil && s.Priority != nil {
		err = b.requireOfScheduler(ctx, api.FeaturePriorities, "priority")
	}
	if err == nil && s.NodeLabel != "" {
		err = b.requireOfScheduler(ctx, api.FeatureNodeLabels, "app-node-label-expression")
	}
	return err
}

// checkSubmission holds the refusals that are the same under every scheduler.
func checkSubmission(s api.Submission) error {
	refuse := func(field, format string, args ...any) error {
		return api.Errorf(api.CodeUnsupported, field, format, args...)
	}
	switch {
	case len(s.Launch.Secrets) > 0:
		return unsupported(api.FeatureSecrets, "am-container-spec.secret-environment")
	case len(s.Locality.Nodes)+len(s.Locality.Racks) > 0:
		return unsupported(api.FeatureLocality, "locality")
	case s.SubmitsApplications:
		return unsupported(api.FeatureChildren, "submitsApplications")
	case s.GraceSeconds != nil:
		return unsupported(api.FeatureGrace, "graceSeconds")
	case len(utf16.Encode([]rune(s.Type))) > maxTypeLength:
		return refuse("application-type", "Hadoop would cut %q to %d characters; shorten it", s.Type, maxTypeLength)
	case !s.Master && len(s.Launch.LocalResources) > 0:
		return refuse("am-container-spec.local-resources",
			"on Hadoop only an ApplicationMaster gets local resources; let the command fetch them")
	}
	for _, tag := range s.Tags.Tag {
		if strings.ContainsFunc(tag, func(r rune) bool { return r > unicode.MaxASCII }) {
			return refuse("application-tags", "Hadoop takes only ASCII in a tag; change %q", tag)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Launch.LocalResources)) {
		if s.Launch.LocalResources[name].Timestamp == 0 {
			return refuse("am-container-spec.local-resources", "Hadoop fetches %q only if its timestamp is the file's modification time; "+
				"give that in milliseconds, as hdfs dfs -stat %%Y prints it", name)
		}
	}
	for _, t := range s.Timeouts.Timeout {
		if err := checkTimeout(t, "timeouts"); err != nil {
			return err
		}
	}
	_, err := submissionBody(s, "")
	return err
}

// MaxAttempts reads the limit from the ResourceManager's settings, of which the first that is set counts.
func (b *Backend) MaxAttempts(ctx context.Context) (int, error) {
	for _, key := range []string{"yarn.resourcemanager.am.global.max-attempts", "yarn.resourcemanager.am.max-attempts"} {
		value, err := b.property(ctx, key)
		if err != nil {
			return 0, err
		}
		if most, err := strconv.Atoi(value); err == nil {
			return most, nil
		}
	}
	return 0, nil
}

// checkSize refuses what DistributedShell would silently shrink, and what Hadoop would round up past the queue's limit.
func (b *Backend) checkSize(ctx context.Context, size api.Size, leaf *queueInfo) error {
	if b.cache.largest.Load() == nil {
		if _, err := b.NewApplication(ctx); err != nil {
			return err
		}
	}
	largest := *b.cache.largest.Load()
	check := func(field, unit, key, minimumKey string, of func(api.Size) int64) error {
		if most := of(largest); of(size) > most {
			return api.Errorf(api.CodeOverQueueLimit, field,
				"a container of %d %s is larger than the %d that the cluster allows; ask for less, or raise %s and have a node that large",
				of(size), unit, most, "yarn.scheduler."+key)
		}
		if leaf == nil || of(leaf.Largest) <= 0 || of(leaf.Largest) >= of(largest) {
			return nil
		}
		limit := of(leaf.Largest)
		text, err := b.property(ctx, minimumKey)
		minimum, _ := strconv.ParseInt(text, 10, 64)
		step := max(minimum, 1) // a gateway may hide the setting
		rounded := (of(size) + step - 1) / step * step
		if err != nil || rounded <= limit {
			return err
		}
		container := fmt.Sprintf("a container of %d %s", of(size), unit)
		if of(size) <= limit {
			container += fmt.Sprintf(" rounds up to %d, which", rounded)
		}
		return api.Errorf(api.CodeOverQueueLimit, field, "%s is larger than the %d that queue %s allows; ask for at most %d, or raise %s",
			container, limit, leaf.path, limit-limit%step, leaf.key(key))
	}
	return cmp.Or(
		check("resource.memory", "MB", queueconf.KeyMaxAllocationMB, "yarn.scheduler.minimum-allocation-mb",
			func(s api.Size) int64 { return s.MemoryMB }),
		check("resource.vCores", "vcores", queueconf.KeyMaxAllocationVCores, "yarn.scheduler.minimum-allocation-vcores",
			func(s api.Size) int64 { return s.VCores }))
}
