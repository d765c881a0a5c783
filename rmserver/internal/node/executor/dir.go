package executor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// Dir is the absolute path of the directory that holds a node's containers:
//
//	supervisor.lock, .sock, .log
//	live/ID/record      a line of JSON each for the launch, the start and the end
//	live/ID/stdout.N    output from byte N on; stderr likewise
//	live/ID/logs/       the files of its <LOG_DIR>, once it has ended
//	live/ID/work/       the working directory
//	live/ID/resources/  the shared resources that it has links to
//	live/ID/away        a link to the external directory of a container that runs as another user
//	retired/ID/         the same, once the server has acknowledged the container's end
//	sandboxes/NAME      a [sandboxDir], where isolated containers work until they end
//	apps/ID             one that lasts as long as its application
type Dir string

const (
	lockName         = "supervisor.lock"
	socketName       = "supervisor.sock"
	logName          = "supervisor.log"
	liveName         = "live"
	retiredName      = "retired"
	sandboxesName    = "sandboxes"
	recordName       = "record"
	workName         = "work"
	externalLinkName = "away"
)

func (d Dir) path(parts ...string) string {
	return filepath.Join(string(d), filepath.Join(parts...))
}

func (d Dir) create() error {
	for _, name := range []string{liveName, retiredName} {
		if err := os.MkdirAll(d.path(name), 0o700); err != nil {
			return err
		}
	}
	return errors.Join(fileutil.SyncDir(string(d)), fileutil.SyncDir(filepath.Dir(string(d))))
}

// InUse reports whether d holds a container whose end the server may not know.
func (d Dir) InUse() bool {
	entries, _ := os.ReadDir(d.path(liveName))
	return len(entries) > 0
}

// claim records the intent to launch id, durably after [Dir.syncClaims]. It
// returns [fs.ErrExist] if that was done before.
func (d Dir) claim(id string) error {
	if _, err := os.Lstat(d.path(retiredName, id)); err == nil {
		return fs.ErrExist
	}
	return os.Mkdir(d.path(liveName, id), 0o700)
}

func (d Dir) syncClaims() error { return fileutil.SyncDir(d.path(liveName)) }

// open returns a container's directory, which stays valid if it is retired meanwhile.
func (d Dir) open(id string) (*os.Root, error) {
	root, err := os.OpenRoot(d.path(liveName, id))
	if errors.Is(err, fs.ErrNotExist) {
		return os.OpenRoot(d.path(retiredName, id))
	}
	return root, err
}

// record is what a supervisor stores about a container, for later supervisors.
type record struct {
	Status
	User  string `json:"user,omitempty"`
	Group group  `json:"group,omitzero"`
	// WorkDir is where an isolated container works until it ends.
	WorkDir string `json:"workDir,omitempty"`
	// PrivateFiles are to be deleted from there.
	PrivateFiles []string `json:"privateFiles,omitempty"`
	// MaxLogFileBytes bounds each file in its <LOG_DIR>, and is 0 if it has none.
	MaxLogFileBytes int64 `json:"maxLogFileBytes,omitempty"`
}

// write appends r. It does not sync: a power failure can lose an exit code, but
// never the claim.
func (d Dir) write(r record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	// The newline comes first, so that a torn write cannot corrupt the next record.
	return appendToFile(d.path(liveName, r.ID, recordName), append([]byte{'\n'}, line...))
}

// appendToFile runs three times for every container, and makes under half the system calls of an [os.File].
func appendToFile(path string, data []byte) error {
	fd, err := syscall.Open(path, syscall.O_WRONLY|syscall.O_APPEND|syscall.O_CREAT|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return &fs.PathError{Op: "open", Path: path, Err: err}
	}
	for len(data) > 0 && err == nil {
		var n int
		n, err = syscall.Write(fd, data)
		data = data[max(n, 0):]
	}
	if err := cmp.Or(err, syscall.Close(fd)); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

// read returns the last complete record of id, or one that holds only the id.
func (d Dir) read(id string) record {
	data, err := os.ReadFile(d.path(liveName, id, recordName))
	if errors.Is(err, fs.ErrNotExist) {
		data, _ = os.ReadFile(d.path(retiredName, id, recordName))
	}
	for _, line := range slices.Backward(bytes.Split(data, []byte{'\n'})) {
		var r record
		if json.Unmarshal(line, &r) == nil && r.ID == id {
			return r
		}
	}
	return record{Status: Status{ID: id}}
}
