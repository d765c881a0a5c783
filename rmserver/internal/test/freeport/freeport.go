// Package freeport chooses ports on loopback for the servers that tests start.
package freeport

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// The ports lie below those that the system hands out, so that one is still free when
// a JVM finally binds it, or when a server that was killed comes back.
const first, count, tries = 10000, 22000, 100

// claims keeps the sockets of [claim] from the garbage collector, which would close them.
var claims sync.Map

// Address returns a host and port that nothing listens on. For as long as this process
// lives, no other call returns it, in this process or in another.
func Address() (string, error) {
	var err error
	for range tries {
		var address string
		address, err = claim(first + 2*rand.IntN(count/2)) //nolint:gosec // a port is no secret
		if err == nil {
			return address, nil
		}
	}
	return "", fmt.Errorf("found no free port in %d tries: %w", tries, err)
}

// claim takes an even port. It marks the port as taken for other processes with a UDP
// socket on the next odd port, which no server uses and which closes when this process ends.
func claim(port int) (string, error) {
	marker, err := net.ListenPacket("udp", loopback(port+1))
	if err != nil {
		return "", err
	}
	claims.Store(port, marker)
	l, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }
