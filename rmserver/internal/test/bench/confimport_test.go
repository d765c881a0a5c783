package bench

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/confimport"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// BenchmarkImport turns a capacity-scheduler.xml with 2,000 queues of eight keys each into HCL.
func BenchmarkImport(b *testing.B) {
	properties := map[string]string{}
	importAddQueues(properties, api.RootQueue, 20, 9, 10)
	file, err := queueconf.RenderXML(properties)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		source, err := confimport.Read([]byte(file), nil)
		if err != nil {
			b.Fatal(err)
		}
		module, err := source.Convert()
		if err != nil {
			b.Fatal(err)
		}
		if got := bytes.Count(module.HCL(false), []byte(`"root.`)); got != 2000 {
			b.Fatalf("got %d queues, want 2000", got)
		}
	}
}

// importAddQueues adds a tree below parent. fanOut is the number of children at each level.
func importAddQueues(properties map[string]string, parent string, fanOut ...int) {
	if len(fanOut) == 0 {
		return
	}
	var names []string
	for i := range fanOut[0] {
		name := fmt.Sprint("q", i)
		names = append(names, name)
		for key, value := range map[string]string{
			"capacity": "1w", "maximum-capacity": "80", "state": "RUNNING", "user-limit-factor": "2",
			"acl_submit_applications": "ana etl", "acl_administer_queue": " ops",
			"maximum-application-lifetime": "3600", "vendor-key": "1",
		} {
			properties[queueconf.Key(parent+"."+name, key)] = value
		}
		importAddQueues(properties, parent+"."+name, fanOut[1:]...)
	}
	properties[queueconf.Key(parent, queueconf.KeyQueues)] = strings.Join(names, ",")
}
