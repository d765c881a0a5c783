package record

import (
	"cmp"
	"slices"
)

// Launch says what a container runs. It is never changed, so copies share its maps.
//
// A small launch holds everything inline. A large one refers to [Content] instead, so
// that neither the record nor the memory of the cluster grows with what a user uploads.
type Launch struct {
	Command     string              `json:"command"`
	Environment map[string]string   `json:"environment,omitempty"`
	Files       map[string]string   `json:"files,omitempty"`
	Secrets     map[string]string   `json:"secrets,omitempty"`
	Resources   map[string]Resource `json:"resources,omitempty"`
	// Staged are further resources, which the user has put into the server's staging area.
	Staged map[string]StagedResource `json:"staged,omitempty"`

	// Expand says that the command or a variable has <LOG_DIR>, <CPS> or {{NAME}}, for the node to expand.
	Expand bool `json:"expand,omitempty"`
	// Hadoop says that the launch came over Hadoop's RPC. In a [Spec], the ApplicationMaster speaks that too.
	Hadoop bool `json:"hadoop,omitempty"`
	// Credentials and ShuffleToken are the secrets of such a launch: its token file, and its token for MapReduce's shuffle.
	Credentials  []byte `json:"credentials,omitempty"`
	ShuffleToken []byte `json:"shuffleToken,omitempty"`

	// StoredFiles are further files, by path. The content of each is its text.
	StoredFiles map[string]Content `json:"storedFiles,omitempty"`
	// StoredRest is the JSON of a Launch with the command, variables, small files and resources.
	// An inline variable wins over a stored one: a schedule's run adds its time that way.
	StoredRest Content `json:"storedRest,omitzero"`
	// StoredSecrets is the JSON of a Launch with only secrets. They are apart from
	// the rest so that they can be deleted when the application finishes.
	StoredSecrets Content `json:"storedSecrets,omitzero"`
}

// Resource is a file or an archive that the node fetches before the launch.
type Resource struct {
	URL        string `json:"url"`
	Type       string `json:"type"`
	Visibility string `json:"visibility"`
	Size       int64  `json:"size,omitempty"`
	Timestamp  int64  `json:"timestamp,omitempty"`
	Pattern    string `json:"pattern,omitempty"`
}

// StagedResource is a staged file as it was when the launch came in. What becomes of the file later does not change it.
type StagedResource struct {
	Path    string  `json:"path"` // in the staging area
	Content Content `json:"content"`
	Type    string  `json:"type"`
	Pattern string  `json:"pattern,omitempty"`
}

// Content refers to bytes in the content store. The zero value refers to nothing.
//
// A digest must not be shown to a user, because it would confirm a guess at a secret.
type Content struct {
	Digest string `json:"sha256"` // in lower-case hex
	Size   int64  `json:"size"`
}

// HasSecrets reports whether the launch has any, inline or stored.
func (l *Launch) HasSecrets() bool {
	return len(l.Secrets)+len(l.Credentials)+len(l.ShuffleToken) > 0 || l.StoredSecrets != Content{}
}

// OnlySecrets returns a launch with the inline secrets of l, and nothing else.
func (l *Launch) OnlySecrets() Launch {
	return Launch{Secrets: l.Secrets, Credentials: l.Credentials, ShuffleToken: l.ShuffleToken}
}

// SetSecrets replaces all secrets of l, inline or stored, with those of another launch.
func (l *Launch) SetSecrets(from Launch) {
	l.Secrets, l.Credentials, l.ShuffleToken, l.StoredSecrets = from.Secrets, from.Credentials, from.ShuffleToken, from.StoredSecrets
}

// Contents returns the content that the launch refers to, each once, in the order of the digests.
// A nil launch refers to none.
func (l *Launch) Contents() []Content {
	if l == nil {
		return nil
	}
	var all []Content
	for _, c := range l.StoredFiles {
		all = append(all, c)
	}
	for _, r := range l.Staged {
		all = append(all, r.Content)
	}
	for _, c := range []Content{l.StoredRest, l.StoredSecrets} {
		if c != (Content{}) {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b Content) int { return cmp.Compare(a.Digest, b.Digest) })
	return slices.Compact(all)
}

// StoredBytes is what the content adds to the launch once it is loaded. Two equal files count twice.
// Staged resources are never loaded.
func (l *Launch) StoredBytes() int64 {
	n := l.StoredRest.Size + l.StoredSecrets.Size
	for _, c := range l.StoredFiles {
		n += c.Size
	}
	return n
}

// InlineBytes estimates what the launch itself adds to a record, without the content
// that it refers to. A nil launch adds nothing.
func (l *Launch) InlineBytes() int64 {
	if l == nil {
		return 0
	}
	// What JSON spends on one entry, besides the text that the user gave.
	const perEntry, perResource, perStoredFile = 6, 80, 100
	n := len(l.Command) + (len(l.Credentials)+len(l.ShuffleToken))*4/3 // in base64
	for _, entries := range []map[string]string{l.Environment, l.Files, l.Secrets} {
		for name, text := range entries {
			n += len(name) + len(text) + perEntry
		}
	}
	for name, r := range l.Resources {
		n += len(name) + len(r.URL) + len(r.Pattern) + perResource
	}
	for name, r := range l.Staged {
		n += len(name) + len(r.Path) + len(r.Pattern) + perResource + perStoredFile
	}
	for name := range l.StoredFiles {
		n += len(name) + perStoredFile
	}
	return int64(n)
}

// Contents returns the content that the spec refers to. A nil spec refers to none.
func (s *Spec) Contents() []Content {
	if s == nil {
		return nil
	}
	return s.Launch.Contents()
}

// Contents returns the content that the schedule refers to.
func (s Schedule) Contents() []Content { return s.Spec.Contents() }

// Contents returns the content that the container refers to, which is none unless it has a launch of its own.
func (c Container) Contents() []Content { return c.Launch.Contents() }
