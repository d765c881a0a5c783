package queueconf

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestStoredTreeOverTheLimitsOpensAndChangesButDoesNotGrow(t *testing.T) {
	props, leaf := map[string]string{}, api.RootQueue
	for range changeLimits.depth + 1 {
		props[Key(leaf, KeyQueues)] = "q"
		leaf += ".q"
		props[Key(leaf, KeyCapacity)] = "1w"
	}
	c, err := Parse(props)
	if err != nil {
		t.Fatal(err)
	}
	_, err = c.Apply(api.ConfUpdate{Update: []api.QueueUpdate{{Path: leaf, Params: api.Entries{KeyCapacity: "2w"}}}})
	if err != nil {
		t.Error(err)
	}
	_, err = c.Apply(api.ConfUpdate{Global: api.Entries{Key(leaf, KeyQueues): "deeper"}})
	if !strings.Contains(fmt.Sprint(err), "deeper than the limit") {
		t.Errorf("growing it gives %v", err)
	}
}
