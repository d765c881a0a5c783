package service

import (
	"context"
	"errors"
	"io"
	"path"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// The operations in this file act on the caller's own staged files. Not even an administrator reaches another's.

// StagedFile describes a file or a directory in the staging area.
type StagedFile struct {
	// Name is its name in the directory that was listed, and empty if its own path was given.
	Name     string
	Dir      bool
	Size     int64
	Modified int64
}

func describeStaged(name string, file record.StagedFile) StagedFile {
	return StagedFile{Name: name, Dir: file.IsDir(), Size: file.Content.Size, Modified: file.Modified}
}

func notStaged(p string) error {
	return api.Errorf(api.CodeNotFound, "", "%s is not staged; an application's files are deleted when it ends", p)
}

// findStaged authorizes a caller, and returns its file or directory at a path.
func (s *Service) findStaged(caller *auth.Caller, p string) (file record.StagedFile, err error) {
	staged, err := s.stagedPathOf(caller, p)
	if err != nil {
		return file, err
	}
	var found bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) { file, found = c.StagedFile(staged) })
	if !found {
		return file, notStaged(p)
	}
	return file, nil
}

// StagingHome returns the directory under which the frameworks are to stage.
func (s *Service) StagingHome(_ context.Context, caller *auth.Caller) (string, error) {
	if err := s.Authorize(caller, UsersAndContainers, Target{}); err != nil {
		return "", err
	}
	return "/user/" + caller.User, nil
}

// StatStaged describes a file or a directory.
func (s *Service) StatStaged(_ context.Context, caller *auth.Caller, p string) (StagedFile, error) {
	file, err := s.findStaged(caller, p)
	if isOutsideStaging(err) && isStagingParent(p) {
		return StagedFile{Dir: true}, nil
	}
	return describeStaged("", file), err
}

func isOutsideStaging(err error) bool { return api.CodeOf(err) == api.CodeUnsupported }

// ListStaged describes what is in a directory. A file lists itself.
func (s *Service) ListStaged(_ context.Context, caller *auth.Caller, p string) (list []StagedFile, err error) {
	file, err := s.findStaged(caller, p)
	switch {
	case isOutsideStaging(err) && isStagingParent(p):
		return s.listStagingDirs(caller), nil
	case err != nil:
		return nil, err
	case !file.IsDir():
		return []StagedFile{describeStaged("", file)}, nil
	}
	s.longRead(caller, func(c *cluster.Cluster, _ int64) {
		for _, child := range c.StagedChildren(file.StagedPath) {
			list = append(list, describeStaged(path.Base(child.Name), child))
		}
	})
	return list, nil
}

func (s *Service) listStagingDirs(caller *auth.Caller) (list []StagedFile) {
	var dirs []record.StagedFile
	s.longRead(caller, func(c *cluster.Cluster, _ int64) { dirs = c.StagingDirs(caller.User) })
	for _, dir := range dirs {
		if s.checkReachesStaging(caller, dir.App) == nil {
			list = append(list, describeStaged(dir.App.String(), dir))
		}
	}
	return list
}

// OpenStaged opens a file, and returns its size.
func (s *Service) OpenStaged(_ context.Context, caller *auth.Caller, p string) (io.ReadSeekCloser, int64, error) {
	file, err := s.findStaged(caller, p)
	if err != nil {
		return nil, 0, err
	}
	if file.IsDir() {
		return nil, 0, api.Errorf(api.CodeNotFound, "", "%s is a directory; name a file in it", p)
	}
	content, err := s.store.OpenContent(file.Content.Digest)
	if errors.Is(err, store.ErrNoContent) {
		return nil, 0, notStaged(p)
	}
	return content, file.Content.Size, err
}

// MakeStagedDir makes a directory and those above it, unless they exist.
func (s *Service) MakeStagedDir(ctx context.Context, caller *auth.Caller, p string) error {
	staged, err := s.stagedPathOf(caller, p)
	if isOutsideStaging(err) && isStagingParent(p) {
		return nil
	} else if err != nil {
		return err
	}
	dir := record.StagedFile{StagedPath: staged, Admin: s.stagesAsAdmin(caller)}
	_, err = runAudited(ctx, s, caller, "staging.mkdir", stagedTarget(staged), cluster.Stage(dir, false))
	return err
}

// stagesAsAdmin reports whether no budget binds the caller's files. A container stages as its application was submitted.
func (s *Service) stagesAsAdmin(caller *auth.Caller) bool {
	if caller.Kind() != auth.Staging {
		return s.submitsAsAdmin(caller)
	}
	var bound bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) { _, bound = c.BudgetOf(caller.App) })
	return !bound
}

// DeleteStaged deletes a file or a directory, and reports whether there was one.
func (s *Service) DeleteStaged(ctx context.Context, caller *auth.Caller, p string, recursive bool) (bool, error) {
	staged, err := s.stagedPathOf(caller, p)
	if err != nil {
		return false, err
	}
	return runAudited(ctx, s, caller, "staging.delete", stagedTarget(staged), cluster.DeleteStaged(staged, recursive))
}

// RenameStaged renames a file or a directory within its application's directory, as [cluster.RenameStaged] does.
func (s *Service) RenameStaged(ctx context.Context, caller *auth.Caller, oldPath, newPath string) (bool, error) {
	from, err := s.stagedPathOf(caller, oldPath)
	if err != nil {
		return false, err
	}
	to, err := s.stagedPathOf(caller, newPath)
	if err != nil {
		return false, err
	}
	if from.App != to.App {
		return false, invalid("", "a file staged for %v cannot move to %v; copy it", from.App, to.App)
	}
	return runAudited(ctx, s, caller, "staging.rename", stagedTarget(from), cluster.RenameStaged(from, to.Name))
}

// stagedTarget says nothing of a file's content but its size.
func stagedTarget(p record.StagedPath) auditTarget[auditFields] {
	return auditTarget[auditFields]{
		name: path.Join(p.App.String(), p.Name),
		snapshot: func(c *cluster.Cluster) auditFields {
			file, found := c.StagedFile(p)
			if !found {
				return nil
			}
			return auditFields{"size": file.Content.Size, "modified": file.Modified}
		},
		fields: func(fields auditFields) auditFields { return fields },
	}
}
