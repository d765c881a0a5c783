package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

var queueconfSizes = []int{200, 500, 2000}

// queueconfProperties returns a tree of n queues: parents with 19 leaves of five keys each.
func queueconfProperties(n int) map[string]string {
	const leaves = "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s"
	leafKeys := map[string]string{
		"capacity": "1w", "maximum-capacity": "50", "state": "RUNNING", "user-limit-factor": "2", "acl_submit_applications": "*",
	}
	props := map[string]string{}
	var teams []string
	for i := range n / 20 {
		team := fmt.Sprint("team", i)
		teams = append(teams, team)
		prefix := api.ConfPrefix + "root." + team + "."
		props[prefix+"capacity"] = "1"
		props[prefix+"queues"] = leaves
		for leaf := range strings.SplitSeq(leaves, ",") {
			for name, value := range leafKeys {
				props[prefix+leaf+"."+name] = value
			}
		}
	}
	props[api.ConfPrefix+"root.queues"] = strings.Join(teams, ",")
	return props
}

// BenchmarkQueueconfParse measures what a server does with its configuration when it starts.
func BenchmarkQueueconfParse(b *testing.B) {
	for _, n := range queueconfSizes {
		b.Run(fmt.Sprint("queues=", n), func(b *testing.B) {
			props := queueconfProperties(n)
			for b.Loop() {
				if _, err := queueconf.Parse(props); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkQueueconfApply measures a change of one key of one leaf.
func BenchmarkQueueconfApply(b *testing.B) {
	update := api.ConfUpdate{Update: []api.QueueUpdate{{Path: "root.team0.a", Params: api.Entries{"capacity": "2w"}}}}
	for _, n := range queueconfSizes {
		b.Run(fmt.Sprint("queues=", n), func(b *testing.B) {
			conf, err := queueconf.Parse(queueconfProperties(n))
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, err := conf.Apply(update); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
