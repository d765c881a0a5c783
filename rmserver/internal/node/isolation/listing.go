package isolation

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
)

// Listing names the private files of one server or agent for all agents of the same user on its machine.
// Their applications run as that user too, so permissions do not protect the files.
//
// A listing outlasts its daemon, as the files do. It holds while one of its Markers exists.
type Listing struct {
	Markers []string `json:"markers"`
	// Containers are hidden from every application, and Private from those whose policy is restricted.
	Containers []string `json:"containers,omitempty"`
	Private    []string `json:"private,omitempty"`
}

// Publish replaces the listing of a data directory, and removes those that no longer hold.
// Root needs none: its applications run as another user.
func (l Listing) Publish(dataDir string) error {
	if isRoot() || runtime.GOOS != "linux" {
		return nil
	}
	dir, err := listingDir()
	if err != nil {
		return err
	}
	for path, other := range readListings(dir) {
		if !other.holds() {
			_ = os.Remove(path)
		}
	}
	text, err := json.Marshal(Listing{Resolve(l.Markers...), Resolve(l.Containers...), Resolve(l.Private...)})
	if err != nil {
		return err
	}
	path := filepath.Join(dir, fmt.Sprintf("%x.json", sha256.Sum256(fmt.Append(nil, Resolve(dataDir)))))
	if err := fileutil.WriteFile(path, text); err != nil {
		return err
	}
	return os.Chmod(path, os.ModeSticky|0o600) // which keeps systemd from removing it for its age
}

func (l Listing) holds() bool {
	return slices.ContainsFunc(l.Markers, func(path string) bool {
		_, err := os.Lstat(path)
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// listingPath is the directory of the user's listings. It is not in the home
// directory, which a system account may lack and several machines may share.
func listingPath() string { return fmt.Sprint("/var/tmp/rmserver-", os.Geteuid()) }

// listingDir creates that directory, and checks its owner.
func listingDir() (string, error) {
	dir := listingPath()
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	var info syscall.Stat_t
	if syscall.Lstat(dir, &info) != nil || int(info.Uid) != os.Geteuid() {
		return "", fmt.Errorf("%s belongs to another user; remove it", dir)
	}
	return dir, nil
}

// readListings returns the listings by their files.
func readListings(dir string) map[string]Listing {
	listings := map[string]Listing{}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	for _, path := range paths {
		var l Listing
		if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &l) == nil {
			listings[path] = l
		}
	}
	return listings
}
