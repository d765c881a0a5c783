package hadoop

import (
	"io"
	"os/exec"
	"syscall"
)

// reaperScript waits for its input to close, which it also does when our process is
// killed. The daemons are in its process group. On Linux a container leaves that
// group, and is found by the marker in its environment.
const reaperScript = `
read -r _
while marked=$(grep -lszxF -e "$1" /proc/[0-9]*/environ </dev/null | cut -d/ -f3) && [ -n "$marked" ]; do
	kill -KILL $marked
	sleep 0.1
done
kill -KILL 0
`

// reaper is a process that ends all those of one cluster.
type reaper struct {
	marker string // NAME=value, which no other process has in its environment
	cmd    *exec.Cmd
	input  io.Closer
}

func startReaper(clusterDir string) (*reaper, error) {
	w := &reaper{marker: "LOCAL_YARN_CLUSTER=" + clusterDir}
	w.cmd = exec.Command("sh", "-c", reaperScript, "reaper", w.marker)
	w.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	w.input, err = w.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := w.cmd.Start(); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *reaper) track(cmd *exec.Cmd) {
	cmd.Env = append(cmd.Env, w.marker)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: w.cmd.Process.Pid}
}

func (w *reaper) killAll() {
	_ = w.input.Close()
	_ = w.cmd.Wait() // it kills itself with its group
}
