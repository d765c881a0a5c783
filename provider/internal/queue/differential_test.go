//go:build all

package queue_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/queue"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

var (
	firstSeed = flag.Uint64("trees.seed", 1, "the seed of the first random configuration")
	seedCount = flag.Uint64("trees.count", 100, "how many random configurations go to each Hadoop")
)

// refusedOnPurpose is all that the provider refuses although Hadoop takes it. A pattern matches the provider's error.
var refusedOnPurpose = []struct {
	pattern *regexp.Regexp
	reason  string
}{
	{regexp.MustCompile(`is guaranteed \S+( for the label \w+)? but may hold at most`),
		"Hadoop cuts the guarantee down to the maximum"},
	{regexp.MustCompile(`Capacities total more than 100%`),
		"Hadoop does not check the total outside legacy queue mode or on a label that the parent does not name, and cannot give it"},
	{regexp.MustCompile(`measures memory and vcores apart`),
		"in legacy queue mode Hadoop counts such a capacity as 0% when it adds up the siblings"},
	{regexp.MustCompile(`: root has a default lifetime`),
		"from 3.4 Hadoop does not check root, and cuts the default down to the maximum"},
	{regexp.MustCompile(`cannot use the label \w+, which is its default`),
		"Hadoop checks only leaves, and a parent's default that no leaf inherits does nothing"},
	{regexp.MustCompile(`-1 means no limit only from Hadoop 3\.4`), "Hadoop 3.3 multiplies the user's limit by it"},
	{regexp.MustCompile(`a resource that is left out is 0 on Hadoop`), "no container would fit in the queue"},
	{regexp.MustCompile(`follows only its JSON rules|Mapping without a leaf queue`), mappingsUnread},
}

const mappingsUnread = "under JSON rules Hadoop neither checks nor follows the mappings"

// To try other configurations: go test -tags all ./provider/internal/queue -run PlanAgrees -trees.seed=1000 -trees.count=3000
func TestPlanAgreesWithHadoopOnRandomConfigurations(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"3.3.6", "3.4.2", "3.5.0"} {
		for _, calculator := range []string{"Default", "Dominant"} {
			t.Run(version+"-"+calculator, func(t *testing.T) { compareVerdicts(t, version, calculator) })
		}
	}
}

// judges are one Hadoop, and the provider as it plans for that Hadoop.
type judges struct {
	*acctest.Harness
	info api.ClusterInfo
	// base is what Hadoop started from. Its one queue is stopped, so that any tree may replace it.
	base queueconf.Properties
}

func compareVerdicts(t *testing.T, version, calculator string) {
	base := queueconf.Properties{
		queueconf.Key(queueconf.DefaultQueue, queueconf.KeyState): "STOPPED",
		queueconf.KeyResourceCalculator:                           "org.apache.hadoop.yarn.util.resource." + calculator + "ResourceCalculator",
	}
	options := acctest.HadoopOptions{Version: version, NoNodes: true, Scheduler: base}
	hasGPUs := calculator == "Dominant"
	if hasGPUs {
		options.YarnSite = map[string]string{"yarn.resource-types": "yarn.io/gpu"}
	}
	j := judges{acctest.OnHadoop(t, acctest.StartHadoop(t, options)), api.ClusterInfo{HadoopVersion: version}, base}

	var taken, refused, failures uint64
	onPurpose := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seedCount && failures < 8; seed++ {
		props := randomConf(seed, j.info.AtLeast(3, 4), hasGPUs)
		props[queueconf.KeyResourceCalculator] = base[queueconf.KeyResourceCalculator]
		written, ours := j.plan(props)
		theirs := j.validate(props)
		if theirs == nil && ours == nil && !maps.Equal(written, props) {
			theirs = j.validate(written) // which has the provider's spellings
		}
		switch reason := reasonToRefuse(ours, j.info.AtLeast(3, 4) && props[queueconf.KeyMappingFormat] == "json"); {
		case ours == nil && theirs == nil:
			taken++
		case ours != nil && theirs != nil:
			refused++
		case reason != "":
			onPurpose[reason]++
		default:
			failures++
			t.Errorf("with -trees.seed=%d -trees.count=1:\nthe provider: %v\nHadoop: %v\n%s", seed, ours, theirs, listKeys(props))
		}
	}
	t.Logf("both took %d and both refused %d; only the provider refused: %v", taken, refused, onPurpose)
	if *seedCount >= 100 && !t.Failed() && min(taken, refused) < *seedCount/4 {
		t.Error("each verdict should have a quarter of the configurations or more")
	}
}

// plan returns the keys as the provider would write them, or why it would not. That is an error
// of the plan or, if it depends on the cluster's settings, the warning that the dry run gives.
func (j judges) plan(props queueconf.Properties) (queueconf.Properties, error) {
	written, err := queue.PlanImported(j.T.Context(), j.info, props)
	if err != nil {
		return nil, err
	}
	for key, value := range props {
		isTrees := strings.HasPrefix(key, queueconf.Key(api.RootQueue, "")) || key == queueconf.KeyMappings
		if !isTrees || strings.HasSuffix(key, "."+queueconf.KeyQueues) { // the provider keeps the order of children
			written[key] = value
		}
	}
	_, err = j.Client.ValidateConf(j.T.Context(), api.ConfUpdate{Global: api.Entries(written)})
	if err != nil && !regexp.MustCompile(`larger than the cluster setting|has the weight|`+queueconf.KeyAllowZeroSum).MatchString(err.Error()) {
		j.T.Errorf("only the dry run refuses what the plan could know: %v\n%s", err, listKeys(props))
	}
	return written, err
}

// validate asks Hadoop's own dry run, which the client does not use.
func (j judges) validate(props queueconf.Properties) error {
	body, err := json.Marshal(api.ConfUpdate{Global: api.Entries(props)})
	j.Must(err)
	address := j.Endpoint + "/ws/v1/cluster/scheduler-conf/validate?user.name=" + j.HadoopUser
	request, err := http.NewRequestWithContext(j.T.Context(), http.MethodPost, address, bytes.NewReader(body))
	j.Must(err)
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	j.Must(err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	j.Must(err)
	if reply.StatusCode == http.StatusOK {
		return nil
	}
	if !bytes.Contains(text, []byte("configuration validation failed")) {
		j.T.Fatalf("Hadoop gave no verdict: %s: %s\n%s", reply.Status, text, listKeys(props))
	}
	return fmt.Errorf("%s", text)
}

// reasonToRefuse returns the reason from [refusedOnPurpose] for an error, or "" unless each of its parts has one.
func reasonToRefuse(err error, hasJSONRules bool) (reason string) {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return ""
	}
	for _, part := range joined.Unwrap() {
		reason = ""
		for _, r := range refusedOnPurpose {
			if r.pattern.MatchString(part.Error()) && (r.reason != mappingsUnread || hasJSONRules) {
				reason = r.reason
			}
		}
		if reason == "" {
			break
		}
	}
	return reason
}

func listKeys(props queueconf.Properties) string {
	var lines strings.Builder
	for _, key := range slices.Sorted(maps.Keys(props)) {
		fmt.Fprintf(&lines, "  %s=%s\n", strings.TrimPrefix(key, api.ConfPrefix), props[key])
	}
	return lines.String()
}
