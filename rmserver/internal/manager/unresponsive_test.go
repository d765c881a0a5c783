package manager

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

func TestUndeliveredLaunchIsRescheduledAndNeverDelivered(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		h.submit(h.spec()).result(t)
		for range launchDeliveryTimeout / time.Second {
			if m := h.metrics(); m.ContainersAllocated != 1 || m.UnhealthyNodes != 0 {
				t.Fatalf("before the time is up: %+v", m)
			}
			time.Sleep(time.Second)
			n.beat().result(t) // so the node is alive, and only its polls are missing
		}
		synctest.Wait()
		if m := h.metrics(); m.ContainersAllocated != 0 || m.ContainersPending != 1 || m.UnhealthyNodes != 1 {
			t.Fatalf("after the time is up: %+v", m)
		}
		if late := n.poll(); !late.returned() || api.CodeOf(late.err) != api.CodeNotRegistered {
			t.Fatalf("a late poll got %+v, %v", late.value, late.err)
		}

		h.join("n")
		if m := h.metrics(); m.ContainersAllocated != 1 || m.UnhealthyNodes != 0 {
			t.Errorf("once it has registered again: %+v", m)
		}
	})
}

func TestDrainedNodeThatStopsRespondingIsNotLost(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		do(h, cluster.SetNodeDraining("n", true)).result(t)
		time.Sleep(10 * timeout)
		if late := n.beat(); !late.returned() || api.CodeOf(late.err) != api.CodeNotRegistered {
			t.Fatalf("the node did not time out: %v", late.err)
		}
		if m := h.metrics(); m.DecommissionedNodes != 1 || m.LostNodes != 0 {
			t.Errorf("got %+v", m)
		}
	})
}
