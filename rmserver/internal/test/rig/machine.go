package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// HomeAddress is that of the test's own machine on a [Network].
const HomeAddress = subnet + "1"

const subnet = "10.17.0."

// Network joins the test to further machines. It has no DNS and no router. A process can have one at a time.
type Network struct {
	tb       testing.TB
	machines int
}

// Machine has a network namespace, a host name and temporary directories of its own.
type Machine struct {
	Name, Address string
	// Root runs programs on the machine. The test can reach its home directory.
	Root *Account
}

// NewNetwork needs root, and a test that runs in a network namespace of its own.
func NewNetwork(tb testing.TB) *Network {
	tb.Helper()
	addresses, err := net.InterfaceAddrs()
	must(tb, err)
	for _, address := range addresses {
		if !address.(*net.IPNet).IP.IsLoopback() {
			tb.Fatalf("this test must start with only loopback, and has the address %s", address)
		}
	}
	n := &Network{tb: tb}
	n.run(`ip link add lan type bridge && ip address add "$1/24" dev lan && ip link set lan up`, HomeAddress)
	tb.Cleanup(func() { n.run("ip link delete lan") })
	return n
}

// bootScript takes a machine's name, its disk, and the directories that it keeps.
// As on Debian, the name stands for a loopback address, and no other machine knows it.
const bootScript = `set -e
name=$1 disk=$2
shift 2
echo "$name" >/proc/sys/kernel/hostname
printf '127.0.0.1 localhost\n127.0.1.1 %s\n' "$name" >"$disk/hosts"
mount --bind "$disk/hosts" /etc/hosts
mount --bind /dev/null /etc/resolv.conf
mkdir -m 1777 "$disk/tmp" "$disk/var-tmp"
for dir; do
	case $dir in /tmp/*) mkdir -p "$disk$dir" && mount --bind "$dir" "$disk$dir" ;; esac
done
mount --bind "$disk/var-tmp" /var/tmp
mount --rbind "$disk/tmp" /tmp
echo up
exec sleep 3600`

// AddMachine returns a machine that has the system's programs, and of what is in /tmp and /var/tmp only the shared directories.
func (n *Network) AddMachine(name string, shared ...string) *Machine {
	tb := n.tb
	tb.Helper()
	n.machines++
	m := &Machine{Name: name, Address: fmt.Sprint(subnet, n.machines+1), Root: NewAccount(tb, 0)}
	boot := []string{"unshare", "--net", "--mount", "--uts", "sh", "-c", bootScript, "sh", name, tb.TempDir(), filepath.Dir(m.Root.Home)}
	first := Start(tb, name, append(boot, shared...)...)
	Eventually(tb, name+" is up", func() bool {
		if _, exited := first.Exited(); exited {
			tb.Fatalf("%s did not start", name)
		}
		return first.Stdout() != ""
	})
	pid := strconv.Itoa(first.PID())
	n.run(`ip link add name "to$1" master lan up type veth peer name eth0 netns "$1" &&
		nsenter --target "$1" --net sh -c "ip link set lo up && ip address add $2/24 dev eth0 && ip link set eth0 up"`, pid, m.Address)

	nsenter, err := exec.LookPath("nsenter")
	must(tb, err)
	m.Root.login = []string{nsenter, "--target", pid, "--net", "--mount", "--uts"}
	return m
}

func (n *Network) run(script string, args ...string) {
	n.tb.Helper()
	cmd := exec.Command("sh", append([]string{"-c", script, "sh"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/sbin:/sbin"}
	if out, err := cmd.CombinedOutput(); err != nil {
		n.tb.Fatalf("setting up the network, which takes root and iproute2: %v\n%s", err, out)
	}
}
