package manager

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

func TestUncollectedLaunchIsTakenBackAndNeverHandedOut(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		r.submit(r.spec()).result(t)
		for range uncollected / time.Second {
			if m := r.metrics(); m.ContainersAllocated != 1 || m.UnhealthyNodes != 0 {
				t.Fatalf("before the time is up: %+v", m)
			}
			time.Sleep(time.Second)
			n.beat().result(t) // so the node is alive, and only its polls are missing
		}
		synctest.Wait()
		if m := r.metrics(); m.ContainersAllocated != 0 || m.ContainersPending != 1 || m.UnhealthyNodes != 1 {
			t.Fatalf("after the time is up: %+v", m)
		}
		if late := n.poll(); !late.returned() || api.CodeOf(late.err) != api.CodeNotRegistered {
			t.Fatalf("a late poll got %+v, %v", late.value, late.err)
		}

		r.join("n")
		if m := r.metrics(); m.ContainersAllocated != 1 || m.UnhealthyNodes != 0 {
			t.Errorf("once it has registered again: %+v", m)
		}
	})
}

func TestDrainedNodeThatGoesSilentIsNotCalledLost(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		do(r, cluster.SetNodeDraining("n", true)).result(t)
		time.Sleep(10 * timeout)
		if late := n.beat(); !late.returned() || api.CodeOf(late.err) != api.CodeNotRegistered {
			t.Fatalf("its silence went unnoticed: %v", late.err)
		}
		if m := r.metrics(); m.DecommissionedNodes != 1 || m.LostNodes != 0 {
			t.Errorf("got %+v", m)
		}
	})
}
