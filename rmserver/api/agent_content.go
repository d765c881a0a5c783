package api

// The types in this file are how an agent fetches a launch that its [Work] only refers to.

// Content names bytes that the server stores. The zero value names nothing.
type Content struct {
	Digest string `json:"sha256"` // in lower-case hex
	Size   int64  `json:"size"`
}

// LaunchManifest is a container's launch, with its large parts as references.
type LaunchManifest struct {
	// Launch is the part that is not stored as content. Its variables win over those that are.
	Launch Launch `json:"launch"`
	// Hadoop is that of Launch.
	Hadoop *HadoopLaunch `json:"hadoop,omitempty"`
	// Files are further files, by path. The content of each is its text.
	Files map[string]Content `json:"storedFiles,omitempty"`
	// Staged are further local resources, by path.
	Staged map[string]StagedResource `json:"staged,omitempty"`
	// Rest is a [LaunchPart] with all but secrets, and Secrets one with only those.
	// An agent must not write the second to a disk.
	Rest    Content `json:"storedRest,omitzero"`
	Secrets Content `json:"storedSecrets,omitzero"`
}

// StagedResource is a [LocalResource] that its user has put into the server's staging area.
type StagedResource struct {
	// FileName is the last part of its path there. It tells an archive's format, and names the jar of a [ResourcePattern].
	FileName string       `json:"fileName"`
	Content  Content      `json:"content"`
	Type     ResourceType `json:"type"`
	Pattern  string       `json:"pattern,omitempty"`
}

// LaunchPart is the JSON in a [LaunchManifest]'s Rest and Secrets.
type LaunchPart struct {
	Command     string                        `json:"command"`
	Environment map[string]string             `json:"environment,omitempty"`
	Files       map[string]string             `json:"files,omitempty"`
	Secrets     map[string]string             `json:"secrets,omitempty"`
	Resources   map[string]LaunchPartResource `json:"resources,omitempty"`

	// These are secrets too, as in a [HadoopLaunch].
	Credentials  []byte `json:"credentials,omitempty"`
	ShuffleToken []byte `json:"shuffleToken,omitempty"`
}

// LaunchPartResource is a [LocalResource] in a [LaunchPart].
type LaunchPartResource struct {
	URL        string       `json:"url"`
	Type       ResourceType `json:"type"`
	Visibility Visibility   `json:"visibility"`
	Size       int64        `json:"size,omitempty"`
	Timestamp  int64        `json:"timestamp,omitempty"`
	Pattern    string       `json:"pattern,omitempty"`
}
