package executor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// nodeFaultError marks a failure to launch that no application can be the cause of.
type nodeFaultError struct{ error }

// nodeFaults are the errors of a machine that is broken, or has run out of something.
// ENOMEM is not among them, because a container's own memory limit can cause it.
var nodeFaults = []syscall.Errno{
	syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EIO, syscall.EMFILE, syscall.ENFILE, syscall.EAGAIN,
}

// spawnError describes the failure to start one of the launch's programs. An application can lower the limits of
// its sandbox's init process if both run as one user. Then the errno shows no fault of the node, and is not wrapped.
func (l *Launch) spawnError(program string, err error) error {
	if l.Sandbox.Isolation != nil && l.Sandbox.Account == nil {
		return fmt.Errorf("running %s: %s", program, err.Error())
	}
	return fmt.Errorf("running %s: %w", program, err)
}

// explainFailedLaunch returns the cause and the diagnostics. There is no cause if the launch would fail on any node.
func (m *diskMonitor) explainFailedLaunch(ctr *container, l *Launch, err error) (api.StopCause, string) {
	// Files that can never fit must not go from node to node, and make each one unhealthy.
	if w := m.watchOf(ctr); w != nil && fileutil.IsFull(err) {
		files, work := l.filesUsage(), w.atStart[len(w.atStart)-1]
		if files.Bytes > work.Free.Bytes/2 || work.Margin.Files > 0 && files.Files > work.Free.Files/2 {
			return api.StopDisk, fmt.Sprintf("The container's files, of %d MB, do not fit on the node's disk. "+
				"Make them smaller, or give the node a larger disk.", files.MB())
		}
	}
	diagnostics := fmt.Sprintf("The node could not start the container: %v.", err)
	var errno syscall.Errno
	if errors.As(err, new(nodeFaultError)) || errors.As(err, &errno) && slices.Contains(nodeFaults, errno) {
		return api.StopNodeFault, diagnostics
	}
	return "", diagnostics
}

// filesUsage estimates what the launch's files take, with a block for each of them and of the directories in their paths.
func (l *Launch) filesUsage() (total disk.Usage) {
	const blockBytes = 4096
	add := func(name string, bytes int64) {
		entries := int64(1 + strings.Count(name, "/"))
		total = total.Plus(disk.Usage{Bytes: bytes + entries*blockBytes, Files: entries})
	}
	for name, text := range l.Files {
		add(name, int64(len(text)))
	}
	for name, path := range l.CachedFiles {
		add(name, disk.MeasureEntry(path).Bytes)
	}
	for name, path := range l.SharedResources {
		add(name, disk.Measure(path, disk.Unlimited).Bytes)
	}
	return total
}

// mentionsFullDisk compares text, because the error may have come from the
// fetcher's process. A user can choose a part of that text, so it is no proof.
func mentionsFullDisk(diagnostics string) bool {
	return strings.Contains(diagnostics, syscall.ENOSPC.Error())
}
