package node

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/freeport"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// These tests are not parallel: a process that another one forks would hold a closed port for a moment.

var plainRPC = api.HadoopRPC{Protection: api.RPCAuthentication, Loopback: true}

func (h *harness) offer(rpc api.HadoopRPC) { h.change(func() { h.rpc = rpc }) }

// awaitRegistration waits for one that is as wanted.
func (h *harness) awaitRegistration(what string, wanted func(api.NodeRegistration) bool) (r api.NodeRegistration) {
	h.tb.Helper()
	h.await("the node has registered "+what, func() bool {
		r = h.registration
		return r.Identity != "" && wanted(r)
	})
	return r
}

func (h *harness) awaitAddress(other string) string {
	h.tb.Helper()
	return h.awaitRegistration("a new address", func(r api.NodeRegistration) bool { return r.Address != "" && r.Address != other }).Address
}

// occupy listens on an address, and returns nil if something else does.
func occupy(t *testing.T, address string) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", address)
	if err != nil {
		return nil
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func listens(t *testing.T, address string) bool {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// reservePort gives the node a port that no other test can be given by the kernel.
func (h *harness) reservePort() string {
	address, err := freeport.Address()
	if err != nil {
		h.tb.Fatal(err)
	}
	h.cfg.Port = netip.MustParseAddrPort(address).Port()
	return address
}

func TestTheNodeListensOnlyWhileRPCIsOn(t *testing.T) {
	h := newHarness(t)
	address := h.reservePort()
	h.start()
	withoutAddress := func(r api.NodeRegistration) bool { return r.Address == "" && r.AddressProblem == "" }
	h.awaitRegistration("without an address", withoutAddress)
	if listens(t, address) {
		t.Error("it listens before RPC is on")
	}

	h.offer(plainRPC)
	if got := h.awaitAddress(""); got != address || !listens(t, address) {
		t.Errorf("it has registered %s, want it to listen on %s", got, address)
	}

	h.offer(api.HadoopRPC{})
	h.awaitRegistration("without an address", withoutAddress)
	if listens(t, address) {
		t.Error("it listens after RPC was turned off")
	}
}

func TestThePortSurvivesARestartUnlessItIsTaken(t *testing.T) {
	h := newHarness(t)
	h.offer(plainRPC)
	address := h.reservePort()
	stop := h.start()
	h.awaitAddress("")
	stop()

	h.cfg.Port = 0
	h.setOutage(true)
	stop = h.start()
	rig.Eventually(t, "it listens again, without a word from the server", func() bool { return listens(t, address) })
	stop()

	if occupy(t, address) == nil {
		t.Fatal("the agent that has stopped still holds its port")
	}
	h.setOutage(false)
	h.start()
	if got := h.awaitAddress(address); !strings.HasPrefix(got, "127.0.0.1:") || !listens(t, got) {
		t.Errorf("it has registered %s, want another port of loopback that it listens on", got)
	}
}

func TestTheNodeWaitsForThePortThatItWasGiven(t *testing.T) {
	h := newHarness(t)
	h.offer(plainRPC)
	address := h.reservePort()
	other := occupy(t, address)
	h.start()
	r := h.awaitRegistration("a problem", func(r api.NodeRegistration) bool { return r.AddressProblem != "" })
	wantContains(t, r.AddressProblem, "address already in use; give it another --host or --port")
	h.awaitEnd(h.launch("true"), 0, "")

	_ = other.Close()
	if got := h.awaitAddress(""); got != address {
		t.Errorf("it has registered %s, want %s", got, address)
	}
}

func TestChoiceOfHost(t *testing.T) {
	private := api.HadoopRPC{Protection: api.RPCPrivacy}
	privateOnLoopback := api.HadoopRPC{Protection: api.RPCPrivacy, Loopback: true}
	for _, c := range []struct {
		chosen, sources string
		rpc             api.HadoopRPC
		want            string
	}{
		{"", "127.0.0.1", plainRPC, "127.0.0.1"},
		{"", "::1", plainRPC, "127.0.0.1"},
		{"127.0.0.2", "127.0.0.1", plainRPC, "127.0.0.2"},
		{"10.0.0.7", "127.0.0.1", plainRPC, "only on loopback, which 10.0.0.7 is not on"},
		{"", "10.0.0.7", plainRPC, "only to its own machine"},
		{"", "127.0.0.1", privateOnLoopback, "127.0.0.1"},
		{"", "10.0.0.7", privateOnLoopback, "10.0.0.7"}, // through a proxy
		{"worker1", "127.0.0.1", privateOnLoopback, "worker1"},
		{"", "127.0.0.1 fd00::7 10.0.0.7", private, "10.0.0.7"},
		{"", "", private, "no route"},
	} {
		var sources []net.IP
		for source := range strings.FieldsSeq(c.sources) {
			sources = append(sources, net.ParseIP(source))
		}
		host, err := chooseHost(t.Context(), c.chosen, sources, c.rpc)
		if err == nil && host != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %q, %v", c, host, err)
		}
	}
}
