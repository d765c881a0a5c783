package blob

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

const (
	// MaxInlineBytes is how much of a launch stays in its record. Its secrets may have as much again.
	MaxInlineBytes = 4 << 10
	// MinFileBytes is the size from which a file is content of its own, which other launches
	// can share. Smaller files are stored together, so that a record lists few pieces of content.
	MinFileBytes = 64 << 10
)

// PutFunc stores what it reads, and returns the reference to it.
type PutFunc func(io.Reader) (record.Content, error)

// OpenFunc opens content by its digest.
type OpenFunc func(digest string) (io.ReadSeekCloser, error)

// SplitLaunch takes a launch that is wholly inline, gives its large parts to put, and returns
// a launch that refers to them. Equal launches give equal results, and a small one is returned as it is.
func SplitLaunch(whole record.Launch, put PutFunc) (record.Launch, error) {
	split, err := splitFiles(whole, put)
	if err != nil {
		return record.Launch{}, err
	}
	rest := record.Launch{Command: split.Command, Environment: split.Environment, Files: split.Files, Resources: split.Resources}
	if rest.InlineBytes() > MaxInlineBytes {
		split.Command, split.Environment, split.Files, split.Resources = "", nil, nil, nil
		split.StoredRest, err = putJSON(rest, put)
		if err != nil {
			return record.Launch{}, err
		}
	}
	secrets := split.OnlySecrets()
	if secrets.InlineBytes() > MaxInlineBytes {
		split.SetSecrets(record.Launch{})
		split.StoredSecrets, err = putJSON(secrets, put)
	}
	return split, err
}

func splitFiles(whole record.Launch, put PutFunc) (record.Launch, error) {
	split := whole
	for name, text := range whole.Files {
		if len(text) < MinFileBytes {
			continue
		}
		content, err := put(strings.NewReader(text))
		if err != nil {
			return record.Launch{}, err
		}
		if split.StoredFiles == nil {
			split.Files, split.StoredFiles = maps.Clone(whole.Files), map[string]record.Content{}
		}
		delete(split.Files, name)
		split.StoredFiles[name] = content
	}
	return split, nil
}

func putJSON(part record.Launch, put PutFunc) (record.Content, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // which would take six bytes for each < or &
	if err := encoder.Encode(part); err != nil {
		return record.Content{}, err
	}
	return put(strings.NewReader(text.String()))
}

// LoadLaunch reverses [SplitLaunch]: it returns the launch wholly inline. The
// result takes as much memory as the request that brought it.
func LoadLaunch(split record.Launch, open OpenFunc) (record.Launch, error) {
	whole, err := LoadRest(split, open)
	if err != nil || len(split.StoredFiles) == 0 {
		return whole, err
	}
	files := map[string]string{}
	maps.Copy(files, whole.Files)
	for name, content := range split.StoredFiles {
		files[name], err = readText(content, open)
		if err != nil {
			return record.Launch{}, err
		}
	}
	whole.Files, whole.StoredFiles = files, nil
	return whole, nil
}

// LoadRest is [LoadLaunch], except that it leaves StoredFiles as references.
func LoadRest(split record.Launch, open OpenFunc) (record.Launch, error) {
	loaded := split
	loaded.StoredRest, loaded.StoredSecrets = record.Content{}, record.Content{}
	if split.StoredRest != (record.Content{}) {
		rest, err := readJSON(split.StoredRest, open)
		if err != nil {
			return record.Launch{}, err
		}
		loaded.Command, loaded.Files, loaded.Resources = rest.Command, rest.Files, rest.Resources
		if len(rest.Environment) > 0 {
			maps.Copy(rest.Environment, split.Environment)
			loaded.Environment = rest.Environment
		}
	}
	if split.StoredSecrets != (record.Content{}) {
		part, err := readJSON(split.StoredSecrets, open)
		if err != nil {
			return record.Launch{}, err
		}
		loaded.SetSecrets(part)
	}
	return loaded, nil
}

func readJSON(content record.Content, open OpenFunc) (part record.Launch, err error) {
	text, err := readText(content, open)
	if err != nil {
		return part, err
	}
	if err := json.Unmarshal([]byte(text), &part); err != nil {
		return part, fmt.Errorf("a stored part of a launch is damaged: %w", err)
	}
	return part, nil
}

func readText(content record.Content, open OpenFunc) (string, error) {
	r, err := open(content.Digest)
	if err != nil {
		return "", err
	}
	defer r.Close()
	var text strings.Builder
	text.Grow(int(content.Size))
	_, err = io.Copy(&text, Verify(r, content))
	return text.String(), err
}
