package executor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/fetch"
)

// Local resources are fetched by a separate process, which switches to the container's user
// before it opens anything. So the kernel decides what it may read, it can be stopped like
// the container's shell, and root never parses a user's archive.
const (
	fetcherName          = "rmserver-fetcher" // the argv[0] that turns this binary into a fetcher
	fetcherMemoryBytes   = 1 << 30
	maxFetcherErrorBytes = 2048
)

// fetchRequest is what a fetcher reads from its stdin.
type fetchRequest struct {
	Account     *Account
	Environment map[string]string
	Resources   api.LocalResources
	Budget      fetch.Budget
}

// fetchResources returns when the resources of l are in work, or [errStopped].
func (s *supervisor) fetchResources(ctr *container, parent parent, g group, work string, l *Launch) error {
	if len(l.Resources) == 0 {
		return nil
	}
	self, err := ownBinary()
	if err != nil {
		return err
	}
	parentEnd, childEnd, err := socketPair()
	if err != nil {
		return err
	}
	defer func() { _ = parentEnd.Close() }()
	g.Cgroup = "" // the container's limit is for its command
	p := &process{parent: parent, group: g, memoryBytes: fetcherMemoryBytes}
	p.exited, err = parent.spawn(&p.group, self, []string{fetcherName}, &syscall.ProcAttr{
		Dir: work, Files: []uintptr{childEnd.Fd(), childEnd.Fd(), childEnd.Fd()}, Sys: &syscall.SysProcAttr{},
	})
	_ = childEnd.Close()
	if err != nil {
		return l.spawnError(fetcherName, err)
	}
	s.memory.add(p)
	errorOutput := make(chan []byte, 1)
	go func() {
		_ = json.NewEncoder(parentEnd).Encode(fetchRequest{l.Sandbox.Account, l.Environment, l.Resources, l.Budget})
		text, _ := io.ReadAll(io.LimitReader(parentEnd, maxFetcherErrorBytes))
		errorOutput <- text
		_, _ = io.Copy(io.Discard, parentEnd)
	}()

	var end Status
	s.awaitEnd(ctr, p, &end)
	text := <-errorOutput
	stop, _ := s.desiredState(ctr)
	switch {
	case stop != "":
		return errStopped
	case end.StoppedBy == api.StopMemory:
		return fmt.Errorf("unpacking its archives took more than %d MB of memory; pack fewer files", fetcherMemoryBytes>>20)
	case *end.ExitCode == 0:
		return nil
	case len(text) == 0:
		return fmt.Errorf("%s ended with code %d", fetcherName, *end.ExitCode)
	}
	return errors.New(string(text))
}

// fetcherMain is the main function of a fetcher.
func fetcherMain() error {
	var request fetchRequest
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	if err := request.Account.switchTo(); err != nil {
		return fmt.Errorf("becoming the container's user: %w", err)
	}
	// A user chose these variables, so a process that starts as root must not get them
	// at exec. Setting them here still selects the proxy and the certificates to trust.
	for name, value := range request.Environment {
		_ = os.Setenv(name, value)
	}
	work, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	return fetch.All(work, request.Resources, request.Budget)
}
