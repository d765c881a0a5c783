package executor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// cgroup is the directory of one container's cgroup v2. The empty string means
// no cgroup, and behaves like one that never had a process.
type cgroup string

func (c cgroup) set(name, value string) error {
	f, err := os.OpenFile(filepath.Join(string(c), name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(value)
	return errors.Join(err, f.Close())
}

// number returns what follows key on a line of a file, or 0.
func (c cgroup) number(name, key string) int64 {
	if c == "" {
		return 0
	}
	text, _ := os.ReadFile(filepath.Join(string(c), name))
	n, _ := numberAfter(string(text), key)
	return n
}

// numberAfter reads the number on the first line of text that begins with key.
func numberAfter(text, key string) (int64, bool) {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			for field := range strings.FieldsSeq(rest) {
				n, err := strconv.ParseInt(field, 10, 64)
				return n, err == nil
			}
		}
	}
	return 0, false
}

func (c cgroup) populated() bool { return c.number("cgroup.events", "populated ") != 0 }

func (c cgroup) kill() {
	if c != "" {
		_ = c.set("cgroup.kill", "1")
	}
}

// remove deletes the cgroup, and any that the container created inside it.
func (c cgroup) remove() error {
	if c == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), killTimeout)
	defer cancel()
	var err error
	for range retry.Every(pollInterval).Attempts(ctx) {
		err = syscall.Rmdir(string(c))
		if !errors.Is(err, syscall.EBUSY) {
			break
		}
		c.removeChildren()
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return &os.PathError{Op: "remove", Path: string(c), Err: err}
}

func (c cgroup) removeChildren() {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if entry.IsDir() {
			_ = cgroup(filepath.Join(string(c), entry.Name())).remove()
		}
	}
}
