package httpapi_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var update = flag.Bool("update", false, "rewrite testdata/fields.txt")

// fieldSet holds, for the path of each object in a reply, its plain fields as name:type.
type fieldSet map[string]map[string]bool

func (set fieldSet) add(path string, value any) (kind string) {
	switch v := value.(type) {
	case map[string]any:
		if v["resourceInformations"] != nil && !strings.HasSuffix(path, "maximum-resource-capability") {
			return "resource" // spelled out once, under new-application
		}
		for name, field := range v {
			if set[path] == nil {
				set[path] = map[string]bool{}
			}
			set[path][name+":"+set.add(path+"."+name, field)] = true
		}
		return "object"
	case []any:
		for _, item := range v {
			set.add(path+"[]", item)
		}
		return "list"
	case float64:
		return "number"
	case nil:
		return "null"
	}
	return fmt.Sprintf("%T", value)
}

// Clients of Hadoop and of earlier releases read these names. A new one in the
// diff is fine; one that has gone or changed its type breaks them.
func TestRepliesKeepTheirFieldsAndTypes(t *testing.T) {
	s, holder, blocked := startWithCappedQueue(t)
	s.do("POST", "/nodes/n1/heartbeat", api.NodeHeartbeat{Session: 1, Sequence: 1, Containers: started(containerOf(holder, 1))}).
		is(200)
	ended := s.submit("true", unplaceable)
	s.kill(ended)
	names := strings.NewReplacer("HOLDER", holder, "ATTEMPT", attemptOf(holder, 1), "CONTAINER", containerOf(holder, 1),
		"BLOCKED", blocked, "ENDED", ended)

	var got strings.Builder
	for _, route := range []string{
		"GET /info", "GET /metrics", "GET /nodes", "GET /appstatistics", "POST /apps/new-application",
		"GET /apps/HOLDER", "GET /apps/BLOCKED", "GET /apps/ENDED", "GET /apps/HOLDER/submission", "GET /apps/HOLDER/timeouts",
		"GET /apps/HOLDER/appattempts", "GET /apps/HOLDER/appattempts/ATTEMPT/containers/CONTAINER",
		"GET /apps/BLOCKED/diagnosis", "GET /apps/BLOCKED/wait-time", "GET /apps/nope",
		"GET /scheduler", "GET /scheduler-conf", "GET /scheduler-conf/version", "GET /scheduler/wait-time", "GET /scheduler/activities",
		"GET /scheduler/app-activities/BLOCKED", "GET /heartbeat", "GET /heartbeat/policy", "GET /nodes/n1/work?identity=n1",
		"GET //jmx",
	} {
		method, path, _ := strings.Cut(names.Replace(route), " ")
		set := fieldSet{}
		set.add("", s.do(method, path, nil).at(""))
		fmt.Fprintln(&got, route)
		for _, path := range slices.Sorted(maps.Keys(set)) {
			fmt.Fprintf(&got, "  %s { %s }\n", path, strings.Join(slices.Sorted(maps.Keys(set[path])), " "))
		}
	}
	const golden = "testdata/fields.txt"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, golden, strings.Fields(got.String()), strings.Fields(string(must(os.ReadFile(golden))(t))))
}
