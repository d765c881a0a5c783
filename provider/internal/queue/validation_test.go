package queue_test

import (
	"net/http"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func badQueue(body string, says ...string) acctest.Refusal {
	return acctest.Refused("resource yarn_queue", "name = \"q\"\n"+body, says...)
}

func badTree(queues, rest string, says ...string) acctest.Refusal {
	return acctest.Refused("resource yarn_queue_tree", "queues = {\n"+queues+"\n}\n"+rest, says...)
}

func badSettings(body string, says ...string) acctest.Refusal {
	return acctest.Refused("resource yarn_scheduler_settings", body, says...)
}

func TestSchedulerConfigurationIsValidatedBeforeAnyRequest(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		t.Errorf("validation sent %s %s", r.Method, r.URL)
		server.ServeHTTP(w, r)
	})
	const leaves = `"root.a" = {}` + "\n" + `"root.a.x" = {}` + "\n" + `"root.b" = {}` + "\n" + `"root.b.x" = {}`
	h.ExpectRefusals("validate",
		badQueue(`parent = "team"`, "parent", `"team" is not a full queue path`),
		badQueue(`capacity = "lots"`, "capacity", `"lots" is not a capacity`),
		badQueue(`max_capacity = "3w"`, "max_capacity", "cannot be a maximum"),
		badQueue(`state = "DRAINING"`, "state", "RUNNING or STOPPED"),
		badQueue(`max_am_fraction = 10`, "max_am_fraction", "10 is out of range", "0.1 for 10%"),
		badQueue(`user_limit_factor = -2`, "user_limit_factor", "-1 for no limit"),
		badQueue(`max_parallel_apps = -1`, "max_parallel_apps", "give 0 to"),
		badQueue(`max_allocation = "50%"`, "max_allocation", "not a size"),
		badQueue(`max_lifetime = "3600"`, "max_lifetime", "has no unit"),
		badQueue(`max_lifetime = "1500ms"`, "max_lifetime", "whole number of seconds"),
		badQueue(`default_lifetime = "0s"`, "default_lifetime", "above zero"),
		badQueue(`node_labels = ["a,b"]`, "node_labels", "not one node label"),
		badQueue(`user_weights = { "a b" = 1 }`, "user_weights", "cannot name a user"),
		badQueue(`label_capacity = { gpu = "101%" }`, "label_capacity", `"gpu"`, "at most 100"),
		badQueue(`properties = { "user-settings.ana.weight" = "1" }`, "set user_weights instead"),
		badQueue(`submit_acl = { users = ["ana etl"] }`, "submit_acl", `"ana etl" cannot name a user`),
		badQueue(`admin_acl = { groups = ["a,b"] }`, "admin_acl", `"a,b" cannot name a group`),
		badQueue(`admin_acl = { users = ["*", "ana"] }`, "admin_acl", "only as the one name"),
		badQueue("submit_acl = {}\nproperties = { acl_submit_applications = \"*\" }", "also set by submit_acl"),
		badQueue(`properties = { queues = "a,b" }`, "declared as queues"),
		badQueue(`properties = { "yarn.scheduler.capacity.root.q.x" = "1" }`, "is a full key"),
		badQueue(`properties = { reservable = "" }`, "empty value"),
		badQueue("capacity = \"60%\"\nmax_capacity = \"50%\"", "root.q is guaranteed 60% but may hold at most 50%"),

		badTree(``, "", "at least 1"),
		badTree(`"etl" = {}`, "", `"etl" is not below root`),
		badTree(`"root.a.b.c" = {}`, "", "root.a.b.c but not its parent, root.a.b"),
		badTree(`"root.a" = {}
			"root.a.x" = { capacity = "60%" }
			"root.a.y" = { capacity = "50%" }`, "", "under root.a total 110%", "root.a.x: 60%", "root.a.y: 50%"),
		badTree(`"root.a" = { label_capacity = { gpu = "70%" } }
			"root.b" = { label_capacity = { gpu = "30.1%" } }`, "", "for the label gpu total 100.1%"),
		badTree(`"root.a" = { capacity = "[memory=2048,vcores=1]", max_capacity = "[memory=1024]" }`, "",
			"root.a is guaranteed [memory=2048", "[memory=1024"),
		badTree(`"root.a" = { default_lifetime = "2h", max_lifetime = "90m" }`, "", "root.a has a default lifetime of 2h", "1h30m"),
		badTree(`"root.a" = {}
			"root.a.b" = { default_lifetime = "2h" }`, `parent_settings = { max_lifetime = "1h" }`, "root.a.b", "2h",
			"inherits from root is 1h"),
		badTree(leaves, `parent_settings = { properties = { capacity = "100" } }`, `"capacity" cannot be set here`),
		badTree(leaves, `parent_settings = { properties = { "a.reservable" = "false" } }`, "key of the queue root.a"),
		badTree(leaves, `mappings = [{ user = "ana", queue = "root.gone" }]`, "u:ana:root.gone", "does not have"),
		badTree(leaves, `mappings = [{ user = "%user", queue = "root.users.%user" }]`,
			"names root.users, which the tree does not have"),
		badTree(leaves, `mappings = [{ group = "eng", queue = "root.a" }]`, "g:eng:root.a", "is a parent"),
		badTree(leaves, `mappings = [{ user = "%user", queue = "a.x.%user" }]`, "below root.a.x, which is a leaf"),
		badTree(`"root.a" = { node_labels = ["ssd"] }
			"root.a.x" = { node_labels = ["gpu"] }`, "", "gpu, which is more than the parent root.a can use"),
		badTree(leaves, `mappings = [{ user = "ana" }]`, "rule 1", "give the queue"),
		badTree(leaves, `mappings = [{ user = "ana", queue = "x" }]`, "root.a.x or root.b.x"),
		badTree(leaves, `mappings = [{ user = "ana", group = "eng", queue = "root.a.x" }]`, "either user or group"),
		badTree(leaves, `mappings = [{ user = "ana:root.b.x,u:eve", queue = "root.a.x" }]`, "without spaces, commas or colons"),
		badTree(`"root.a.x" = {}`, "parent = \"root.a\"\nmappings_override = true", "only a tree under root"),

		badSettings(`resource_calculator = "cpu"`, "resource_calculator", "dominant or memory"),
		badSettings(`preemption_interval = "0s"`, "preemption_interval", "give 1ms to"),
		badSettings("min_allocation_mb = 2048\nmax_allocation_mb = 1024", "min_allocation_mb is 2048, but max_allocation_mb is 1024"),
		badSettings(`properties = { "yarn.scheduler.capacity.node-locality-delay" = "1" }`, "set node_locality_delay instead"),
		badSettings(`properties = { "yarn.scheduler.capacity.queue-mappings" = "u:a:b" }`, "set mappings in yarn_queue_tree"),
		badSettings(`properties = { "yarn.scheduler.capacity.root.a.capacity" = "1" }`, "is a key of a queue"),

		acctest.Refused("resource yarn_heartbeat_policy", `standard_interval = "1m"`, "max_interval", "30000 ms, must lie between"),
		acctest.Refused("resource yarn_heartbeat_policy", `max_scale = 0.5`, "max_scale", "give 1 to"))
}

func TestNewQueueNamesAreCheckedAtPlan(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	h.ExpectRefusals("plan",
		acctest.Refused("resource yarn_queue", `name = "a.b"`, `"a.b" cannot name a queue`),
		badTree(`"root.报表" = {}`, "", `"报表" cannot name a queue`))
}

func TestServerWithoutFeaturesRefusesAtPlanWhatItWouldNotHonour(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	hideFeatures(h)
	h.ExpectRefusals("",
		badTree(`"root.a" = { capacity = "60%" }
			"root.b" = { capacity = "30%" }`, "", "under root total 90%", "root.a: 60%", "root.b: 30%"),
		badTree(`"root.a" = { capacity = "100%" }
			"root.b" = { capacity = "1w" }`, "", "mix modes", "root.b: 1w"),
		badTree(`"root.a" = { capacity = "100%" }
			"root.a.x" = {}`, "", "under root.a total 0%"),
		badSettings(`preemption_enabled = true`, "preemption_enabled", "live-settings"),
		acctest.Refused("resource yarn_heartbeat_policy", "", "heartbeat policy", "adaptive-heartbeat"))
}

func TestServerWithoutFeaturesTakesAUniformTree(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	hideFeatures(h)
	h.Run(resource.TestStep{
		Config: `data "yarn_cluster" "this" {}` + "\n" + acctest.TreeBlock("all", `
			"root.default" = { capacity = "33.33%" }
			"root.a"       = { capacity = "33.33%" }
			"root.b"       = { capacity = "33.33%" }
			"root.b.x"     = { capacity = "2w" }
			"root.idle"    = { capacity = "0%" }
			"root.idle.x"  = { capacity = "0%" }`),
		Check: acctest.HasAttributes("data.yarn_cluster.this", "features.#", "0", "backlog", "0", "heartbeat.held_back", ""),
	})
	h.ExpectQueues(map[string]string{"queues": "default", "default.capacity": "100"})
}
