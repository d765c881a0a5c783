package node

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

const (
	// format is the version of all that is in the data directory, and of the
	// messages to a supervisor that runs there.
	format = 1

	lockName  = "node.lock"
	stateName = "node.json"
)

// state is what an agent stores about itself.
type state struct {
	Format   int    `json:"format"`
	Name     string `json:"name"`
	Identity string `json:"identity"`
	Epoch    int64  `json:"epoch"` // the highest seen
	// HadoopRPC is what the server last offered, and Port where the node last listened for it.
	HadoopRPC api.HadoopRPC `json:"hadoopRpc,omitzero"`
	Port      uint16        `json:"port,omitempty"`
}

// dataDirectory is a node's data directory, which this process has locked.
type dataDirectory struct {
	dir   string
	close func() error // may be called twice

	mu     sync.Mutex
	state  state
	stored state // behind state while the disk is full
}

func openDataDirectory(dir, name string) (*dataDirectory, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the node's data directory: %w", err)
	}
	lock, err := fileutil.OpenLocked(filepath.Join(dir, lockName))
	if errors.Is(err, fileutil.ErrLocked) {
		return nil, fmt.Errorf("another node is using the data directory %s; stop it, or give this one its own", dir)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock the node's data directory: %w", err)
	}
	d := &dataDirectory{dir: dir, close: sync.OnceValue(func() error { return fileutil.Unlock(lock) })}
	if err := d.load(name); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

// read loads the stored state, if there is any.
func (d *dataDirectory) read() error {
	path := filepath.Join(d.dir, stateName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot read the node's state: %w", err)
	}
	err = json.Unmarshal(data, &d.state)
	if d.state.Format > format {
		return fmt.Errorf("the data directory %s has format %d and this rmserver reads format %d; run a newer rmserver",
			d.dir, d.state.Format, format)
	}
	if err != nil || d.state.Format < 1 || d.state.Identity == "" {
		return fmt.Errorf("%s is damaged; restore it, or remove it to join as a new node", path)
	}
	d.stored = d.state
	return nil
}

// load reads the state, gives the node its identity and name, and stores the result.
// An empty name keeps the stored one.
func (d *dataDirectory) load(name string) error {
	if err := d.read(); err != nil {
		return err
	}
	// The server would not recognize the containers of a renamed node, and would have them stopped.
	if previous := d.state.Name; previous != "" && name != "" && name != previous && containersIn(d.dir).InUse() {
		return fmt.Errorf("the node in %s is named %s and still has containers; keep that name until they have ended",
			d.dir, previous)
	}
	next := d.state
	next.Format = format
	next.Identity = cmp.Or(next.Identity, rand.Text())
	next.Name = cmp.Or(name, next.Name)
	if next.Name == "" {
		host, err := os.Hostname()
		if err != nil {
			return fmt.Errorf("cannot read the host name: %w; give the node a name", err)
		}
		next.Name = host
	}
	if err := api.ValidateNodeName(next.Name); err != nil {
		return err
	}
	return d.save(next)
}

// checkEpoch stores the highest epoch seen, and refuses a server with a lower one: another has replaced it.
func (d *dataDirectory) checkEpoch(epoch int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if epoch < d.state.Epoch {
		return fmt.Errorf("refusing a server of epoch %d, since this node has seen epoch %d; "+
			"if the server's data was replaced on purpose, give the node a new data directory", epoch, d.state.Epoch)
	}
	next := d.state
	next.Epoch = epoch
	return d.save(next)
}

// lastPort returns what [dataDirectory.rememberPort] has stored.
func (d *dataDirectory) lastPort() (api.HadoopRPC, uint16) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.state.HadoopRPC, d.state.Port
}

// rememberPort lets the next agent listen on the same port, before it has heard from the server.
// A port of 0 keeps the stored one.
func (d *dataDirectory) rememberPort(rpc api.HadoopRPC, port uint16) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := d.state
	next.HadoopRPC, next.Port = rpc, cmp.Or(port, next.Port)
	return d.save(next)
}

// save leaves the storing to a later call if the disk is full, because a node must reach its server to report
// that. Every reply of the server leads to a call, so the state is stored before a container can start again.
func (d *dataDirectory) save(next state) error {
	if next == d.stored {
		return nil
	}
	data, err := json.Marshal(next)
	if err == nil {
		err = fileutil.WriteFile(filepath.Join(d.dir, stateName), append(data, '\n'))
	}
	switch {
	case err == nil:
		d.stored = next
	case !fileutil.IsFull(err):
		return fmt.Errorf("cannot store the node's state: %w", err)
	}
	d.state = next
	return nil
}
