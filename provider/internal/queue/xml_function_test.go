package queue_test

import (
	"encoding/xml"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// A tree and settings with a value of every kind, some in a type that Terraform converts.
const (
	sampleTree = `
		parent_settings = { submit_acl = {}, admin_acl = { groups = ["ops", "ops"] }, max_lifetime = "1d" }
		mappings        = [{ user = "ana", queue = "nightly" }, { group = "eng", queue = "root.default" }]
		queues = {
			"root.default"     = { capacity = 66.67, submit_acl = { users = ["*"] }, max_parallel_apps = "7", priority = null }
			"root.etl"         = { capacity = "33.33%", ordering_policy = "priority-utilization", disable_preemption = "true" }
			"root.etl.nightly" = { capacity = "3w", max_lifetime = "1h", user_weights = { ana = 0.5 }, node_labels = [] }
			"root.etl.adhoc"   = { capacity = "1w", properties = { acl_submit_jobs = "a<b&c]]> " } }
		}`
	sampleSettings = `
		max_am_fraction = 0.3
		properties      = { "yarn.scheduler.capacity.schedule-asynchronously.enable" = false }`
)

func xmlOutput(name, arguments string) string {
	return fmt.Sprintf("output %q {\nvalue = provider::yarn::capacity_scheduler_xml(%s)\n}\n", name, arguments)
}

func xmlKeys(t *testing.T, text string) map[string]string {
	t.Helper()
	var file struct {
		Property []struct {
			Name  string `xml:"name"`
			Value string `xml:"value"`
		} `xml:"property"`
	}
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	keys := map[string]string{}
	for _, p := range file.Property {
		keys[p.Name] = p.Value
	}
	return keys
}

func TestXMLHoldsTheKeysThatTheResourcesStore(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace(fmt.Sprintf("resource \"yarn_queue_tree\" \"all\" {%s\n}\n"+
		"resource \"yarn_scheduler_settings\" \"this\" {%s\n}\n", sampleTree, sampleSettings))
	w.Write("xml.tf", xmlOutput("written", "{"+sampleTree+"\n}, {"+sampleSettings+"\n}")+
		xmlOutput("applied", "yarn_queue_tree.all, yarn_scheduler_settings.this"))
	if !w.HasFunctions() {
		w.Write("xml.tf", "")
		w.Run("apply -auto-approve", "2 added") // the provider loads all the same
		return
	}
	w.Run("apply -auto-approve")
	written := w.Run("output -raw written")
	got, want := xmlKeys(t, written), h.Conf().Map()
	if !maps.Equal(got, want) || got[api.ConfPrefix+"root.acl_submit_applications"] != " " {
		t.Errorf("the file has\n%q\nand the server\n%q", got, want)
	}
	if applied := w.Run("output -raw applied"); applied != written {
		t.Errorf("the resources render as\n%s\nand their attributes as\n%s", applied, written)
	}
}

func TestXMLIsRefusedForWhatHadoopWouldNotStartFrom(t *testing.T) {
	t.Parallel()
	const valid = `{ queues = { "root.a" = { capacity = "100%" } } }`
	const mixed = `{ queues = { "root.a" = { capacity = "50%" }, "root.b" = { capacity = "1w" } } }`
	const runningBelowStopped = `{ queues = {
		"root.a" = { capacity = "100%", state = "STOPPED" }, "root.a.b" = { capacity = "100%", state = "RUNNING" } } }`
	entry := func(attributes string) string {
		return `{ queues = { "root.a" = { capacity = "100%", ` + attributes + ` } } }`
	}
	refusals := map[string][]string{
		`"root.a"`:                               {"give an object"},
		`{}`:                                     {"queues is missing"},
		`{ queues = { "root.a" = null } }`:       {"root.a is null"},
		`{ queues = { "root.a" = {} } }`:         {"total 0%"},
		`{ queues = { "root.a.b" = {} } }`:       {"not its parent"},
		`{ queues = { "root.a,b" = {} } }`:       {"cannot name a queue"},
		mixed:                                    {"mix modes", queueconf.KeyLegacyMode},
		entry(`max_lifetmie = "1h"`):             {`no attribute queues["root.a"].max_lifetmie`},
		entry(`user_weights = { ana = 4 }`):      {"ana has the weight 4 in root.a", "at most 25"},
		entry(`ordering_policy = "utilization"`): {"root.a is a leaf, and cannot have the ordering policy"},
		entry(`priority = "high"`):               {"priority must be a number"},
		entry(`node_labels = "gpu"`):             {"node_labels must be a list"},
		entry(`max_lifetime = 5`):                {"has no unit"},
		entry(`max_allocation = "[memory=9]"`):   {"Give both"},
		entry(`properties = { a = "\u0001" }`):   {"control character"},
		valid + `, { max_am_fraction = 7 }`:      {"7 is out of range"},
		valid + `, { min_allocation_mb = 1 }`:    {"min_allocation_mb needs rmserver", "yarn-site.xml"},
		valid + `, {}, {}`:                       {"at most one"},

		runningBelowStopped: {"root.a.b cannot be RUNNING"},
		`{ parent = "root.a", queues = { "root.a.b" = {} } }`: {"parent cannot be root.a"},
	}
	var config strings.Builder
	for arguments := range refusals {
		config.WriteString(xmlOutput(fmt.Sprint("bad", config.Len()), arguments))
	}
	w := acctest.OfflineWorkspace(t, config.String())
	if !w.HasFunctions() {
		return
	}
	out := w.Fail("plan")
	for arguments, says := range refusals {
		if !acctest.Phrases(says...).MatchString(out) {
			t.Errorf("for %s no error says %q in:\n%s", arguments, says, out)
		}
	}

	none := "null"
	if strings.HasPrefix(w.Run("version"), "OpenTofu") {
		none = "{}" // it cannot pass a null to a provider's function
	}
	w.Configure(xmlOutput("mixed", mixed+`, { properties = { "`+queueconf.KeyLegacyMode+`" = false } }`) +
		xmlOutput("plain", valid+", "+none))
	w.RunQuietly("plan", "<value>1w</value>", "root.a.capacity")
}
