package executor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/fetch"
)

const (
	unpackerName = "rmserver-unpacker" // the argv[0] that turns this binary into an unpacker
	archiveFD    = 3
	// unpackerCheckInterval is how often its memory and the free disk are looked at.
	unpackerCheckInterval = 5 * time.Millisecond
)

// ErrNoRoom means that an archive was not unpacked because the disk would have run short.
var ErrNoRoom = errors.New("unpacked, it is larger than the free space on the node's disk; make it smaller")

// ArchiveError is a failure that the archive would cause on any node.
type ArchiveError struct{ error }

// Unpacker reads the archives in the agent's cache. Like a fetcher, it does so in a process of the containers' user.
type Unpacker struct {
	Account *Account
	Budget  fetch.Budget
}

// unpackRequest is what the process reads from its stdin.
type unpackRequest struct {
	Unpacker
	Archive fetch.Archive
	Into    string // a name in its working directory, or empty to print the fingerprint
}

// Fingerprint returns the [fetch.Archive.Fingerprint] of the file.
func (u Unpacker) Fingerprint(ctx context.Context, file string, archive fetch.Archive) (string, error) {
	return unpackRequest{Unpacker: u, Archive: archive}.run(ctx, file, "/")
}

// Unpack makes the directory into, which belongs to the caller when it returns. Its parent must be
// empty, and lie in a directory that the containers' user cannot enter.
func (u Unpacker) Unpack(ctx context.Context, file string, archive fetch.Archive, into string) error {
	dir := filepath.Dir(into)
	if u.Account != nil {
		if err := os.Chown(dir, int(u.Account.UID), int(u.Account.GID)); err != nil {
			return err
		}
	}
	_, err := unpackRequest{Unpacker: u, Archive: archive, Into: filepath.Base(into)}.run(ctx, file, dir)
	if err != nil || u.Account == nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		//nolint:gosec // no other process can reach it
		return errors.Join(err, os.Lchown(path, os.Geteuid(), os.Getegid()))
	})
}

// run returns the output of a process that works in dir.
func (r unpackRequest) run(ctx context.Context, file, dir string) (string, error) {
	self, err := ownBinary()
	if err != nil {
		return "", err
	}
	archive, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer func() { _ = archive.Close() }()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var output, failure bytes.Buffer
	cmd := exec.CommandContext(ctx, self)
	cmd.Args, cmd.Dir, cmd.Env = []string{unpackerName}, dir, []string{}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = &output, &failure, []*os.File{archive}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // a Ctrl-C for the agent must not fail the launch
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	_ = json.NewEncoder(stdin).Encode(r)
	go func() { stop(r.watch(ctx, cmd.Process.Pid, dir)) }()

	err = cmd.Wait()
	switch {
	case err == nil:
		return output.String(), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case mentionsFullDisk(failure.String()):
		return "", ErrNoRoom
	case failure.Len() > 0:
		return "", ArchiveError{fmt.Errorf("%.*s", maxFetcherErrorBytes, failure.String())}
	}
	return "", fmt.Errorf("%s: %w", unpackerName, err)
}

// watch returns the limit that the process has reached, or nil when ctx ends.
func (r unpackRequest) watch(ctx context.Context, pid int, dir string) error {
	ticker := time.NewTicker(unpackerCheckInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if residentBytes(pid) > fetcherMemoryBytes {
			return ArchiveError{fmt.Errorf("unpacking it took more than %d MB of memory; pack fewer files", fetcherMemoryBytes>>20)}
		}
		if f, _ := disk.Check(dir); r.Into != "" && f.Level <= disk.Low {
			return ErrNoRoom
		}
	}
}

// unpackerMain is the main function of an unpacker's process.
func unpackerMain() error {
	var request unpackRequest
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		exitWith(errors.New("the agent has gone"))
	}()
	if err := request.Account.switchTo(); err != nil {
		return fmt.Errorf("becoming the container's user: %w", err)
	}
	file := os.NewFile(archiveFD, request.Archive.FileName)
	if request.Into == "" {
		fingerprint, err := request.Archive.Fingerprint(file)
		_, _ = io.WriteString(os.Stdout, fingerprint)
		return err
	}
	dir, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	return request.Archive.Unpack(dir, request.Into, file, request.Budget)
}
