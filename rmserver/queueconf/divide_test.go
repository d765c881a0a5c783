package queueconf

import (
	"fmt"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestSizesComeFirstThenPercentagesThenWeights(t *testing.T) {
	p := Properties(props(expand(`
		root.queues=size,percent,etl,light
		root.size.capacity=[memory=2000,vcores=20]
		root.percent.capacity=50; root.percent.maximum-capacity=[memory=3000]; root.percent.L=ssd
		P.capacity=3w; P.maximum-capacity=80; P.queues=day,night; P.L.gpu.capacity=100
		Q.capacity=100; Q.maximum-capacity=50; Q.L.gpu.capacity=25; P.night.capacity=50
		root.light.capacity=1w`)))
	for _, c := range []struct{ path, label, want string }{
		{"root", "", "{{10000 10000} {10 10}}"},
		{"root.size", "", "{{2000 10000} {10 10}}"}, // more vcores than there are
		{"root.percent", "", "{{3000 3000} {0 10}}"},
		{"root.etl", "", "{{3000 8000} {0 8}}"},
		{"root.etl.day", "", "{{2000 4000} {0 4}}"}, // 100 of 150
		{"root.light", "", "{{1000 10000} {0 10}}"},
		{"root.etl.day", "gpu", "{{2500 10000} {2.5 10}}"},
		{"root.percent", "gpu", "{{0 0} {0 0}}"},
	} {
		if got := fmt.Sprint(p.Divide(c.label, api.Size{MemoryMB: 10000, VCores: 10})[c.path]); got != c.want {
			t.Errorf("%s on %q has %s, want %s", c.path, c.label, got, c.want)
		}
	}
}
