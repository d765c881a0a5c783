package freeport

import (
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestAddressIsFreeForItsServerAndTakenForOtherProcesses(t *testing.T) {
	const variable = "FREEPORT_TEST_PORT"
	if port, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		_, err := claim(port)
		t.Log("the other process got:", err)
		return
	}

	address, err := Address()
	if err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	_, port, _ := net.SplitHostPort(address)
	other := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", t.Name())
	other.Env = append(os.Environ(), variable+"="+port)
	if out, err := other.CombinedOutput(); err != nil || !strings.Contains(string(out), "address already in use") {
		t.Errorf("another process was not refused %s: %v\n%s", address, err, out)
	}

	// A KDC listens on both.
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
}
