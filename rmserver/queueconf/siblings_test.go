package queueconf

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestSiblingsHaveOneModeAndTotal100(t *testing.T) {
	type verdict struct{ mixed, above, below, belowIfZeroIsAllowed bool }
	for capacities, want := range map[string]verdict{
		"33.33 33.33 33.33":      {},
		"60 40.05":               {},
		"1w 3w 0":                {},
		"[memory=1,vcores=1] 0":  {},
		"60 40.06":               {above: true},
		"60 39":                  {below: true, belowIfZeroIsAllowed: true},
		"0 0":                    {below: true},
		"60 1w":                  {mixed: true},
		"60 60 [memory=1]":       {mixed: true, above: true},
		"[memory=50%,vcores=2w]": {mixed: true},
	} {
		var s Siblings
		for text := range strings.FieldsSeq(capacities) {
			capacity, err := api.ParseCapacity(text)
			if err != nil {
				t.Fatal(err)
			}
			s = append(s, Sibling{Capacity: capacity})
		}
		if got := (verdict{s.MixModes(), s.Above100(), s.Below100(false), s.Below100(true)}); got != want {
			t.Errorf("%s: got %+v, want %+v", capacities, got, want)
		}
	}
}
