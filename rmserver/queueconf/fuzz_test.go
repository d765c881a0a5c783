package queueconf

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// FuzzApply checks what must hold for any configuration and any request.
func FuzzApply(f *testing.F) {
	f.Add("", "add root.x.y capacity=[memory=1Gi] | add root.x | update root.a state=STOPPED | remove root.a")
	f.Add("root.state=STOPPED; queue-mappings=u:%user:etl.%user,g:dev:a", "remove root.etl.day | global root.queues=etl,a,root")
	f.Add(expand("P.L=gpu; Q.L.gpu.capacity=5; P.MAX=60; Q.DEFAULT=5"),
		"update root.etl.day maximum-allocation=vcores=2; user-settings.a.b.weight=2")
	f.Add("root.a.capacty=1; root.a_b.stat=x; root.gone.queues=x", "")
	f.Add("root.etl.state=STOPPED", "remove root.etl | add root.etl queues=day; "+
		"ordering-policy=fair | update root.a capacity=x; priority=y")

	f.Fuzz(func(t *testing.T, keys, ops string) {
		run := func() (old, next *Config, err error) {
			old, err = Parse(props(sample + keys))
			if err == nil {
				next, err = old.Apply(request(ops))
			}
			return old, next, err
		}
		old, next, err := run()
		if _, again, errAgain := run(); !reflect.DeepEqual(err, errAgain) || !reflect.DeepEqual(next, again) {
			t.Fatalf("two runs differ: %v, then %v", err, errAgain)
		}
		if err != nil {
			if refusal, ok := errors.AsType[*api.Error](err); !ok || refusal.Code == "" || refusal.Field == "" {
				t.Fatalf("%#v is not a refusal with a code and a field", err)
			}
			return
		}

		// A restart reads what Apply stored.
		if stored, err := Parse(next.Properties); err != nil || !reflect.DeepEqual(stored, next) {
			t.Fatalf("the result does not read back the same: %v", err)
		}
		if !slices.IsSortedFunc(next.Warnings(), func(a, b api.ConfWarning) int { return strings.Compare(a.Key, b.Key) }) {
			t.Errorf("the warnings are out of order: %v", next.Warnings())
		}
		for key := range next.Properties {
			if path, _ := old.tree.keyOwner(key); path != Global && next.Queue(path) == nil {
				t.Errorf("%s outlives its queue", key)
			}
		}
		for _, q := range next.Queues() {
			if q.MaxLifetime > 0 && (q.DefaultLifetime <= 0 || q.DefaultLifetime > q.MaxLifetime) ||
				q.MaxAllocation.MemoryMB < next.MinAllocation.MemoryMB || !q.CanUse(q.DefaultLabel) {
				t.Errorf("%+v contradicts itself", q)
			}
		}
		for _, requested := range []string{"", ops} {
			if q, err := next.Place("day", []string{"dev", "etl"}, requested); err == nil && !q.IsLeaf() {
				t.Errorf("placed in the parent %s", q.Path)
			}
		}
	})
}
