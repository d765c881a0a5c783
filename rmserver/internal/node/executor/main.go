package executor

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// The values of argv[0] that turn this binary into a supervisor, and into the init process of a sandbox.
const (
	supervisorName = "rmserver-supervisor"
	initName       = "rmserver-init"
)

// initFD is the descriptor of an init process's connection to its supervisor.
const initFD = 3

// The descriptors that a supervisor is started with.
const (
	lockFD = 3
	connFD = 4
)

// init takes over a process that was started as a supervisor, an init, a fetcher or an unpacker. Doing that here
// and not in main makes it work in any binary that can run an agent, test binaries included.
func init() {
	switch {
	case len(os.Args) == 2 && os.Args[0] == supervisorName:
		supervisorMain()
	case len(os.Args) == 1 && os.Args[0] == initName:
		if err := initMain(); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", initName, err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	case len(os.Args) == 1 && os.Args[0] == fetcherName:
		exitWith(fetcherMain())
	case len(os.Args) == 1 && os.Args[0] == unpackerName:
		exitWith(unpackerMain())
	}
}

// exitWith ends a process whose parent takes all that it writes to stderr for the error.
func exitWith(err error) {
	if err != nil {
		fmt.Fprint(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

func supervisorMain() {
	// A signal that is meant for rmserver must not kill the containers' parent. The signals
	// are caught and not ignored, because children inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	closeInherited()
	syscall.CloseOnExec(lockFD)
	if err := supervise(Dir(os.Args[1]), os.NewFile(connFD, socketName)); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", supervisorName, err)
		os.Exit(1)
	}
	syscall.Exit(0) // under the race detector, os.Exit would hold the lock for another second
}

// closeInherited closes the descriptors that the agent inherited from its own parent, which
// would otherwise leak into every container. Go's own descriptors are all close-on-exec.
func closeInherited() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, err := strconv.Atoi(entry.Name())
		if err != nil || fd <= connFD {
			continue
		}
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
