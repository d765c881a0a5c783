package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const loopbackHost = "127.0.0.1"

// chooseHost returns the host that the node listens on and is known by. Spark and Flink bind their workers to it as well.
// chosen is the operator's choice, or empty. sources are from [sourceAddresses].
func chooseHost(ctx context.Context, chosen string, sources []net.IP, rpc api.HadoopRPC) (string, error) {
	serverIsLocal := slices.ContainsFunc(sources, net.IP.IsLoopback)
	switch {
	case len(sources) == 0:
		return "", errors.New("it has found no route to the server")
	case rpc.Protection != api.RPCPrivacy && !serverIsLocal:
		return "", errors.New("the server offers Hadoop's RPC only to its own machine; start the server with --hadoop-rpc")
	case rpc.Protection != api.RPCPrivacy:
		return requireLoopback(ctx, cmp.Or(chosen, loopbackHost))
	case chosen != "":
		return chosen, nil
	}
	if host, found := firstReachable(sources); found {
		return host, nil
	}
	if serverIsLocal && rpc.Loopback {
		return loopbackHost, nil
	}
	if host, found := firstReachable(machineAddresses(ctx)); found {
		return host, nil
	}
	if serverIsLocal { // and the machine has no network
		return loopbackHost, nil
	}
	return "", errors.New("it has no IPv4 address, which Hadoop needs; give the machine one")
}

// requireLoopback keeps the relay from opening RPC without encryption to other machines.
func requireLoopback(ctx context.Context, host string) (string, error) {
	addresses, err := net.DefaultResolver.LookupIP(ctx, "ip4", host)
	if err != nil || slices.ContainsFunc(addresses, func(ip net.IP) bool { return !ip.IsLoopback() }) {
		return "", fmt.Errorf("the server offers Hadoop's RPC only on loopback, which %s is not on; "+
			"start the node without --host (--node-host for serve), or the server with --hadoop-rpc", host)
	}
	return host, nil
}

// sourceAddresses returns the addresses from which this machine reaches the servers. It sends them nothing.
func sourceAddresses(ctx context.Context, servers []string) []net.IP {
	var dialer net.Dialer
	var sources []net.IP
	for _, server := range servers {
		if conn, err := dialer.DialContext(ctx, "udp", server); err == nil {
			sources = append(sources, conn.LocalAddr().(*net.UDPAddr).IP)
			_ = conn.Close()
		}
	}
	return sources
}

// machineAddresses returns the addresses of this machine's interfaces, beginning with those of its host name.
func machineAddresses(ctx context.Context) []net.IP {
	name, _ := os.Hostname()
	ofName, _ := net.DefaultResolver.LookupIP(ctx, "ip4", name)
	networks, _ := net.InterfaceAddrs()
	var named, others []net.IP
	for _, network := range networks {
		ip := network.(*net.IPNet).IP
		if slices.ContainsFunc(ofName, ip.Equal) {
			named = append(named, ip)
		} else {
			others = append(others, ip)
		}
	}
	return slices.Concat(named, others)
}

// firstReachable returns the first address that Hadoop can use from another machine.
func firstReachable(addresses []net.IP) (host string, found bool) {
	for _, ip := range addresses {
		if ip.To4() != nil && ip.IsGlobalUnicast() {
			return ip.String(), true
		}
	}
	return "", false
}
