package queue

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The command has its own tables of attributes, so every row here is tried there with every kind of value.
func TestQueueImportSpellsEverySettingAsTheProviderImportsIt(t *testing.T) {
	t.Parallel()
	binary := rmtest.Build(t)
	for _, sample := range []string{
		"-2", "-1", "-1.0", "0", "1", " 7 ", "0.25", "33.330", "100", "101", "5400", "1000001", "2073600001", "2147483648", "99999999999999",
		"NaN", "3W", "40%", "[memory=2Gi]", "[vcores=50%,memory=1w]", "memory-mb=512, vcores=2", "[memory=1,yarn.io/gpu=1]", "memory=0",
		"TRUE", "false", "stopped", "DRAINING", "Fair", "fifo-with-partitions", "priority-utilization", calculatorPrefix + "DefaultResourceCalculator",
		" ", "*", "b,a", "b, a", " g", "a\tb", "*,a", defaultPartition, "u:%user:%user, g:g:root.q",
	} {
		conf := api.SchedulerConf{Properties: []api.Property{{Name: fullKey("root", keyChildren), Value: "q"}}}
		for _, table := range []struct {
			*settingTable
			scope string
		}{{queueSettings, "root.q"}, {queueSettings, "root"}, {schedulerSettings, globalScope}, {mappingSettings, globalScope}} {
			for _, row := range table.rows {
				conf.Properties = append(conf.Properties, api.Property{Name: fullKey(table.scope, row.keyOf("x")), Value: sample})
			}
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reply := any(conf)
			if strings.HasSuffix(r.URL.Path, "/info") {
				reply = map[string]api.ClusterInfo{"clusterInfo": {Features: []api.Feature{api.FeatureConfVersions}}}
			}
			_ = json.NewEncoder(w).Encode(reply)
		}))
		var got struct {
			Resource map[string]map[string]map[string]any
		}
		err := json.Unmarshal([]byte(acctest.RunQueueImport(t, binary, server.URL, "--json")), &got)
		server.Close()
		if err != nil {
			t.Fatal(err)
		}

		keys := splitConf(conf, layout{}).keys
		imported := func(table *settingTable, scope string) map[string]any {
			return plainFields(table.read(t.Context(), keys[scope], nil))
		}
		tree := got.Resource["yarn_queue_tree"]["all"]
		queue, _ := tree["queues"].(map[string]any)["root.q"].(map[string]any)
		parent, _ := tree["parent_settings"].(map[string]any)
		maps.DeleteFunc(tree, func(name string, _ any) bool { return name == "queues" || name == "parent_settings" })
		for _, pair := range [][2]map[string]any{
			{queue, imported(queueSettings, "root.q")}, {parent, imported(parentSettings, "root")},
			{tree, imported(mappingSettings, globalScope)}, {got.Resource["yarn_scheduler_settings"]["cluster"], imported(schedulerSettings, globalScope)},
		} {
			for _, name := range unionOfKeys(pair[0], pair[1]) {
				if !reflect.DeepEqual(pair[0][name], pair[1][name]) {
					t.Errorf("with %q the command has %s = %v, and the provider %v", sample, name, pair[0][name], pair[1][name])
				}
			}
		}
	}
}

// plainFields returns the values that are not null, as JSON would decode them.
func plainFields(values tfutil.Attributes) map[string]any {
	fields := map[string]any{}
	for name, v := range values {
		if !v.IsNull() {
			fields[name] = plainValue(v)
		}
	}
	return fields
}

func plainValue(v attr.Value) any {
	switch v := v.(type) {
	case types.String:
		return v.ValueString()
	case types.Bool:
		return v.ValueBool()
	case types.Int64:
		return float64(v.ValueInt64())
	case types.Float64:
		return v.ValueFloat64()
	case types.Object:
		return plainFields(v.Attributes())
	case types.Map:
		return plainFields(v.Elements())
	case interface{ Elements() []attr.Value }:
		list := []any{}
		for _, element := range v.Elements() {
			list = append(list, plainValue(element))
		}
		return list
	}
	panic(fmt.Sprintf("%T has no plain form", v))
}
