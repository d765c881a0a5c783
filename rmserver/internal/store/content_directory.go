package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
)

// ContentDir is the entry of a data directory that holds the content of a local store.
const ContentDir = "content"

// Each store has a directory of its own under the root, with a random name that is in its start record.
// So two clusters that are given one root, such as a cluster and its restored copy, never delete each other's files.

// attach finds the store's directory for the start that follows previous. If the store has none
// and this server has a root, it creates one and puts its name into start.
func (c *contentStore) attach(t table, previous StartInfo, start *StartInfo) (err error) {
	switch {
	case previous.ContentDir == "" && c.root == "":
		return nil
	case previous.ContentDir == "":
		start.ContentDir = rand.Text()
	case c.shared:
		err = checkShared(c.root, previous)
	default:
		err = t.checkLocalDir(filepath.Join(c.root, previous.ContentDir))
	}
	if err != nil {
		return err
	}
	c.dir = blob.Dir(filepath.Join(c.root, start.ContentDir))
	err = c.dir.Create()
	if err == nil && c.shared {
		err = c.dir.Mark(start.Epoch)
	}
	if err != nil {
		return fmt.Errorf("cannot write to the directory for content: %w", err)
	}
	return nil
}

// checkLocalDir fails if the store has content, and the directory for it is gone.
func (t table) checkLocalDir(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return scan(t, prefixContent, func(_ string, entry contentEntry) error {
		if entry.File == "" {
			return nil
		}
		return fmt.Errorf("the files of its applications are missing (they belong in %s)", path)
	})
}

// checkShared fails unless root is the very directory that the server of a start has used, and not a copy from before.
func checkShared(root string, start StartInfo) error {
	if root == "" {
		return errors.New("the cluster keeps content in a directory that its servers share; give it with --content-dir")
	}
	dir := blob.Dir(filepath.Join(root, start.ContentDir))
	marker, err := os.OpenFile(dir.Path(blob.Marker(start.Epoch)), os.O_RDWR, 0)
	if err != nil {
		return fmt.Errorf("--content-dir %s is not the directory that the cluster uses (%w); "+
			"give all servers the same one, check that it is mounted, and run them under one account", root, err)
	}
	return marker.Close()
}

// checkContentDir fails a standby that disagrees with the active server about the shared directory.
func (m *Member) checkContentDir(start StartInfo, active LeaderInfo) error {
	switch {
	case start.ContentDir == "" && active.NoContentDir && m.contentRoot != "":
		return fmt.Errorf("the active server %s has no --content-dir, so it could not stand by after a failover; "+
			"leave the flag out, or stop all servers and start each with it", active.Endpoint)
	case start.ContentDir == "" || start.Epoch == m.checkedEpoch:
		return nil
	}
	if err := checkShared(m.contentRoot, start); err != nil {
		return err
	}
	m.checkedEpoch = start.Epoch
	return nil
}
