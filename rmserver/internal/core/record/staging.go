package record

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// StagingDir names the directory in which a user stages the files of one application. Each user has
// their own for any id, so nobody can take another's by guessing the id before it is submitted.
type StagingDir struct {
	App  api.AppID
	User string
}

// StagingDir returns the directory of the application's staged files.
func (s *Spec) StagingDir() StagingDir { return StagingDir{App: s.ID, User: s.User} }

// StagedPath names a file or a directory in a [StagingDir].
type StagedPath struct {
	StagingDir
	Name string // relative, and "." for the staging directory itself
}

// StagedFile is a file or a directory that a client or an ApplicationMaster has staged.
type StagedFile struct {
	StagedPath `json:"-"`
	Content    Content `json:"content,omitzero"` // the zero value for a directory
	Modified   int64   `json:"modified"`
	// Admin says that it was staged as an administrator, so no budget counts it.
	Admin bool `json:"admin,omitempty"`
}

// IsDir reports whether it is a directory. An empty file has content, of size 0.
func (f StagedFile) IsDir() bool { return f.Content == Content{} }

// Contents returns the content that the file refers to.
func (f StagedFile) Contents() []Content {
	if f.IsDir() {
		return nil
	}
	return []Content{f.Content}
}

// Scrubbed returns the copy that is kept once the application has finished. It has no
// secrets, and no staged resources, whose content would crowd others out of the history.
func (s *Spec) Scrubbed() *Spec {
	scrubbed := s.WithoutSecrets()
	scrubbed.Launch.Staged = nil
	return scrubbed
}
