package cluster

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/deadlines"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// A staging directory lives until its application finishes. If its user submits no
// application under its id, it lives until it has not been changed for [UnsubmittedStagingLifetime].

// UnsubmittedStagingLifetime is how long files wait for their submission.
const UnsubmittedStagingLifetime = time.Hour

// stagingArea holds every user's staged files.
type stagingArea struct {
	dirs     map[record.StagingDir]stagedFiles
	expiries deadlines.Heap[record.StagingDir]
}

// stagedFiles is one staging directory, by name. With a name it has all the directories above it.
type stagedFiles map[string]record.StagedFile

// tree returns the name and all below it, in order.
func (files stagedFiles) tree(root string) (names []string) {
	for name := range files {
		if isWithin(name, root) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func isWithin(name, root string) bool {
	return root == "." || name == root || strings.HasPrefix(name, root+"/")
}

// StagedFile returns a staged file or directory, if it exists.
func (c *Cluster) StagedFile(p record.StagedPath) (record.StagedFile, bool) {
	file, found := c.staging.dirs[p.StagingDir][p.Name]
	return file, found
}

// StagedChildren returns what is directly in a staged directory, by name.
func (c *Cluster) StagedChildren(p record.StagedPath) (children []record.StagedFile) {
	files := c.staging.dirs[p.StagingDir]
	for _, name := range files.tree(p.Name) {
		if name != p.Name && path.Dir(name) == p.Name {
			children = append(children, files[name])
		}
	}
	return children
}

// StagedFilesBeneath returns the files, and not the directories, at any depth in a staged directory, by name.
func (c *Cluster) StagedFilesBeneath(p record.StagedPath) (found []record.StagedFile) {
	files := c.staging.dirs[p.StagingDir]
	for _, name := range files.tree(p.Name) {
		if !files[name].IsDir() {
			found = append(found, files[name])
		}
	}
	return found
}

// StagingDirs returns a user's staging directories, by application.
func (c *Cluster) StagingDirs(user string) (dirs []record.StagedFile) {
	for dir, files := range c.staging.dirs {
		if dir.User == user {
			dirs = append(dirs, files["."])
		}
	}
	slices.SortFunc(dirs, func(a, b record.StagedFile) int { return a.App.Compare(b.App) })
	return dirs
}

// checkStaged refuses a launch whose staged files have changed since the caller looked them up.
// Their content may have left the store, so no record may refer to it.
func (c *Cluster) checkStaged(spec *record.Spec, launch *record.Launch) error {
	files := c.staging.dirs[spec.StagingDir()]
	for _, name := range slices.Sorted(maps.Keys(launch.Staged)) {
		if resource := launch.Staged[name]; files[resource.Path].Content != resource.Content {
			return refusal.Errorf(api.CodeConflict, refusal.None,
				"the staged file %q was changed or deleted while the launch was on its way; stage it again", resource.Path)
		}
	}
	return nil
}

// isSubmitted reports whether the directory is that of a live application.
func (c *Cluster) isSubmitted(dir record.StagingDir) bool {
	a := c.apps[dir.App]
	return a != nil && a.User == dir.User
}

func (c *Cluster) accountOfStaged(file record.StagedFile) *account {
	return c.accountOf(&record.Spec{User: file.User, Admin: file.Admin})
}

func stagedCost(file record.StagedFile) cost {
	return cost{recordBytes: stagedFileBytes + int64(len(file.Name)), contents: file.Contents()}
}

// addStaged adds a file under a name that is free.
func (c *Cluster) addStaged(file record.StagedFile) {
	if c.staging.dirs[file.StagingDir] == nil {
		c.staging.dirs[file.StagingDir] = stagedFiles{}
	}
	c.staging.dirs[file.StagingDir][file.Name] = file
	c.accountOfStaged(file).charge(stagedCost(file), 1)
}

func (c *Cluster) saveStaged(now int64, file record.StagedFile) {
	c.addStaged(file)
	c.changes.staged = append(c.changes.staged, file.StagedPath)
	c.staging.expiries.Set(file.StagingDir, now+UnsubmittedStagingLifetime.Milliseconds())
}

// removeStaged removes a name and all below it.
func (c *Cluster) removeStaged(p record.StagedPath) {
	files := c.staging.dirs[p.StagingDir]
	for _, name := range files.tree(p.Name) {
		file := files[name]
		delete(files, name)
		c.accountOfStaged(file).charge(stagedCost(file), -1)
		c.changes.staged = append(c.changes.staged, file.StagedPath)
	}
	if len(files) == 0 {
		delete(c.staging.dirs, p.StagingDir)
		c.staging.expiries.Remove(p.StagingDir)
	}
}

func (c *Cluster) removeStagingDir(dir record.StagingDir) {
	c.removeStaged(record.StagedPath{StagingDir: dir, Name: "."})
}

func (c *Cluster) expireStaging(now int64) {
	for dir := range c.staging.expiries.Expired(now) {
		if !c.isSubmitted(dir) {
			c.removeStagingDir(dir)
		}
	}
}

func (c *Cluster) recoverStaging(stored []record.StagedFile) {
	c.staging.dirs = map[record.StagingDir]stagedFiles{}
	oldestFirst := func(a, b record.StagedFile) int { return cmp.Compare(a.Modified, b.Modified) }
	for _, file := range slices.SortedStableFunc(slices.Values(stored), oldestFirst) {
		c.addStaged(file)
		c.staging.expiries.Set(file.StagingDir, file.Modified+UnsubmittedStagingLifetime.Milliseconds())
	}
}

// flushStaging adds to a batch what has become of the paths that changed.
func (c *Cluster) flushStaging(changed []record.StagedPath, b *record.Batch) {
	for _, p := range changed {
		if file, found := c.StagedFile(p); found {
			b.Staged = append(b.Staged, file)
		} else {
			b.DeletedStaged = append(b.DeletedStaged, p)
		}
	}
}
