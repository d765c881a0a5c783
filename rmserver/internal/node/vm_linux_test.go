//go:build all

package node

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// vmInit is the first process of the virtual machine. It takes the pattern of the tests to run.
const vmInit = `#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp /var/tmp
chmod 1777 /tmp /var/tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mkdir /dev/shm
mount -t tmpfs shm /dev/shm
mount -t cgroup2 cgroup /sys/fs/cgroup
echo +cpu +memory +pids >/sys/fs/cgroup/cgroup.subtree_control
ip link set lo up
PATH=/bin /node.test -test.v -test.run '%s'
poweroff -f
`

// runInVM runs the calling test in an emulated machine with one processor, whose cgroup v2 has every controller.
func runInVM(t *testing.T) {
	t.Helper()
	const timeout = 8 * time.Minute
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	run := func(dir, script string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(ctx, "sh", append([]string{"-ec", script, "sh"}, args...)...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s%s(without the controllers on cgroup v2, this test needs qemu-system-x86, busybox-static and cpio)",
				script, err, out, &stderr)
		}
		return strings.TrimSpace(string(out))
	}
	kernel := run("../../..", "sh .scripts/vm-kernel")
	root, image := t.TempDir(), filepath.Join(t.TempDir(), "initramfs")
	must(t, os.Chmod(root, 0o755), os.WriteFile(filepath.Join(root, "init"), fmt.Appendf(nil, vmInit, "^"+t.Name()+"$"), 0o755))
	run(".", `CGO_ENABLED=0 GOARCH=amd64 go test -c -vet=off -tags all -ldflags=-s -o "$1/node.test"`, root)
	run(root, `install -D "$(command -v busybox)" bin/busybox; find . | cpio -o -H newc >"$1"`, image)
	console := run(".", `exec qemu-system-x86_64 -m 768 -nodefaults -display none -serial stdio -no-reboot \
		-kernel "$1" -initrd "$2" -append 'console=ttyS0 quiet panic=-1 cryptomgr.notests'`, kernel, image)
	t.Logf("in the virtual machine:\n%s", console)
	if !strings.Contains(console, "--- PASS: "+t.Name()+" ") {
		t.Fail()
	}
}
