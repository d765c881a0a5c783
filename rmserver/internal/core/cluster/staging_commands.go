package cluster

import (
	"cmp"
	"path"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// MaxStagedFiles bounds the files and directories of one application, and so the time that a command on them takes.
const MaxStagedFiles = 10_000

// Stage adds a file or a directory, and the directories above it. It sets the time. A directory
// that exists is left as it is, and a file that exists is replaced only with overwrite.
func Stage(file record.StagedFile, overwrite bool) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		old, exists := c.StagedFile(file.StagedPath)
		if exists && old.IsDir() && file.IsDir() {
			return None{}, nil
		}
		if err := c.CheckStage(file.StagedPath, overwrite && !file.IsDir()); err != nil {
			return None{}, err
		}
		added := append(c.missingParents(file), file)
		var addedCost, replacedCost cost
		for _, f := range added {
			addedCost = addedCost.plus(stagedCost(f))
		}
		if exists && old.Admin == file.Admin {
			replacedCost = stagedCost(old)
		}
		if err := c.checkStagingBudget(file, addedCost, replacedCost); err != nil {
			return None{}, err
		}
		if exists {
			c.removeStaged(file.StagedPath)
		}
		for _, f := range added {
			f.Modified = now
			c.saveStaged(now, f)
		}
		return None{}, nil
	}
}

// CheckStage makes the checks of [Stage] that do not depend on the content, so that it need not be sent in vain.
func (c *Cluster) CheckStage(p record.StagedPath, overwrite bool) error {
	files := c.staging.dirs[p.StagingDir]
	old, exists := files[p.Name]
	submitted := c.isSubmitted(p.StagingDir)
	switch {
	case !submitted && c.IDUsed(p.App):
		return refusal.Errorf(api.CodeInvalid, refusal.None,
			"%v has ended, or is not user %s's, so nothing can be staged for it; get a new id", p.App, p.User)
	case exists && (old.IsDir() || !overwrite):
		return refusal.Errorf(api.CodeConflict, refusal.None, "%q is staged already for %v; delete it first", p.Name, p.App)
	case !exists && len(files)+1+len(c.missingParents(record.StagedFile{StagedPath: p})) > MaxStagedFiles:
		return refusal.Errorf(api.CodeInvalid, refusal.None,
			"an application stages at most %d files and directories; put them into an archive", MaxStagedFiles)
	}
	for dir := path.Dir(p.Name); dir != "."; dir = path.Dir(dir) {
		if !files[dir].IsDir() {
			return refusal.Errorf(api.CodeConflict, refusal.None, "%q is a file, but %q needs it to be a directory; rename one", dir, p.Name)
		}
	}
	if submitted && !c.schedulerPaused() {
		return nil // accepted work goes on, and MapReduce cannot commit a job without a file here
	}
	return c.checkSpace()
}

// checkStagingBudget lets a running job stage [AMAllowanceBytes] whatever its user holds. MapReduce cannot finish without.
func (c *Cluster) checkStagingBudget(file record.StagedFile, added, replaced cost) error {
	overBudget := c.accountOfStaged(file).check(added, replaced)
	if overBudget == nil || !c.isSubmitted(file.StagingDir) || !c.apps[file.App].attempt().Registered {
		return overBudget
	}
	submitted, bytes := c.apps[file.App].Submitted, added.recordBytes
	for _, content := range added.contents {
		bytes += content.Size
	}
	for _, other := range c.staging.dirs[file.StagingDir] {
		if other.Modified > submitted {
			bytes += stagedCost(other).recordBytes + other.Content.Size
		}
	}
	if bytes > AMAllowanceBytes {
		return overBudget
	}
	return nil
}

// missingParents returns the directories that a file needs above it.
func (c *Cluster) missingParents(file record.StagedFile) (parents []record.StagedFile) {
	for p := file.StagedPath; p.Name != "."; {
		p.Name = path.Dir(p.Name)
		if _, exists := c.StagedFile(p); exists {
			break
		}
		parents = append(parents, record.StagedFile{StagedPath: p, Admin: file.Admin})
	}
	return parents
}

// DeleteStaged deletes a file or a directory, and reports whether there was one.
func DeleteStaged(p record.StagedPath, recursive bool) Command[bool] {
	return func(c *Cluster, _ int64) (bool, error) {
		if _, exists := c.StagedFile(p); !exists {
			return false, nil
		}
		if !recursive && len(c.StagedChildren(p)) > 0 {
			return false, refusal.Errorf(api.CodeInvalid, refusal.None, "the directory %q is not empty; delete it recursively", p.Name)
		}
		c.removeStaged(p)
		return true, nil
	}
}

// RenameStaged gives a file or a directory another name in its staging directory, or moves it into the
// directory that has that name. Like HDFS it reports false if the source or the new parent is missing, or the name is taken.
func RenameStaged(from record.StagedPath, name string) Command[bool] {
	return func(c *Cluster, now int64) (bool, error) {
		files := c.staging.dirs[from.StagingDir]
		isDir := func(name string) bool {
			file, exists := files[name]
			return exists && file.IsDir()
		}
		to := name
		if isDir(to) {
			to = path.Join(to, path.Base(from.Name))
		}
		source, exists := files[from.Name]
		if exists && to == from.Name {
			return true, nil
		}
		if _, taken := files[to]; taken || !exists || !isDir(path.Dir(to)) || isWithin(to, from.Name) {
			return false, nil
		}
		var moved []record.StagedFile
		var names []string
		for _, old := range files.tree(from.Name) {
			file := files[old]
			file.Name = to + strings.TrimPrefix(old, from.Name)
			moved, names = append(moved, file), append(names, file.Name)
		}
		growth := cost{recordBytes: int64(len(moved) * (len(to) - len(from.Name)))}
		if err := cmp.Or(checkStagedNames(names), c.checkStagingBudget(source, growth, cost{})); err != nil {
			return false, err
		}
		c.removeStaged(from)
		for _, file := range moved {
			c.saveStaged(now, file)
		}
		return true, nil
	}
}

func checkStagedNames(names []string) error {
	for _, name := range names {
		if err := api.ValidateFileNames([]string{name}); err != nil {
			return refusal.Errorf(api.CodeInvalid, refusal.None, "%v", err)
		}
	}
	return nil
}
