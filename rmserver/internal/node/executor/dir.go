package executor

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// Dir is the absolute path of the directory that holds a node's containers:
//
//	supervisor.lock, .sock, .log
//	live/ID/record      a line of JSON each for the launch, the start and the end
//	live/ID/stdout.N    output from byte N on; stderr likewise
//	live/ID/work/       the working directory
//	live/ID/away        a link to the external directory of a container that runs as another user
//	sandboxes/NAME      a [sandboxDir], where isolated containers work until they end
//	retired/ID/         the same, once the server has acknowledged the container's end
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
}

// write appends r. It does not sync: a power failure can lose an exit code, but
// never the claim.
func (d Dir) write(r record) error {
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(d.path(liveName, r.ID, recordName), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// The newline comes first, so that a torn write cannot corrupt the next record.
	_, err = f.Write(append([]byte{'\n'}, line...))
	return errors.Join(err, f.Close())
}

// read returns the last complete record of id, or one that holds only the id.
func (d Dir) read(id string) record {
	var data []byte
	if root, err := d.open(id); err == nil {
		data, _ = root.ReadFile(recordName)
		_ = root.Close()
	}
	for _, line := range slices.Backward(bytes.Split(data, []byte{'\n'})) {
		var r record
		if json.Unmarshal(line, &r) == nil && r.ID == id {
			return r
		}
	}
	return record{Status: Status{ID: id}}
}
