// Package isolation keeps the processes of one application from those of every other, and from
// the node, although all of them run as one user. It needs Linux 5.12.
//
// The application gets namespaces of its own: for process ids, so that it can neither see nor signal
// another's processes; for System V IPC; and for mounts. There the machine's files look as they do outside,
// except for what a [Policy] hides. Without root, a user namespace gives the right to create the other three.
//
// Mounts suit this better than Landlock, whose rules can only allow. To deny one directory in /tmp,
// Landlock would have to deny every file that is created in /tmp later.
//
// A process is started with [Namespaces]. One of its threads calls [Policy.Enter], and then starts the application's processes.
package isolation

import (
	"os"
	"path/filepath"
	"slices"
)

// Policy says what an application may not reach, beside the processes of others. Its paths are from [Resolve].
type Policy struct {
	// Hidden directories appear empty, and hidden files cannot be opened.
	Hidden   []string `json:"hidden,omitempty"`
	ReadOnly []string `json:"readOnly,omitempty"`
	// Restricted also closes the ways to act as the user outside the namespaces:
	// setuid programs, the kernel's keyrings, and the sockets of the user's login sessions.
	Restricted bool `json:"restricted,omitempty"`
}

// Resolve makes paths absolute and free of symbolic links. It leaves out those that
// are empty or do not exist, and devices: an audit log may be /dev/null.
func Resolve(paths ...string) (resolved []string) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || info.Mode()&os.ModeDevice != 0 {
			continue
		}
		path, err = filepath.Abs(path)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err == nil {
			resolved = append(resolved, path)
		}
	}
	slices.Sort(resolved)
	return slices.Compact(resolved)
}

// isRoot tells the two cases apart. Root starts applications as another user, whom permissions already keep
// from root's files and sockets. Any other user starts them as itself.
func isRoot() bool { return os.Geteuid() == 0 }
