package api

import (
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// ResourceType says what a node does with a [LocalResource] that it has fetched.
type ResourceType string

// The types of local resources.
const (
	ResourceFile    ResourceType = "FILE"    // left as it is
	ResourceArchive ResourceType = "ARCHIVE" // unpacked into a directory
	ResourcePattern ResourceType = "PATTERN" // a jar, kept whole beside the entries that match
)

// Visibility says who may share a node's copy of a [LocalResource].
type Visibility string

// The visibilities of local resources.
const (
	VisibilityApplication Visibility = "APPLICATION"
	VisibilityPrivate     Visibility = "PRIVATE" // the user's applications
	VisibilityPublic      Visibility = "PUBLIC"
)

// LocalResource is a file that a node fetches before it starts a container.
type LocalResource struct {
	URL        string       `json:"resource"`
	Type       ResourceType `json:"type"`
	Visibility Visibility   `json:"visibility"`
	Size       int64        `json:"size"` // in bytes
	// Timestamp is the file's modification time. A file that has another is not
	// used. rmserver takes 0 for any.
	Timestamp int64  `json:"timestamp"`
	Pattern   string `json:"pattern,omitempty"` // for [ResourcePattern]
}

// LocalResources maps a path in the working directory to what is put there. Its
// JSON is that of [Entries], with an object for each value.
type LocalResources map[string]LocalResource

type resourceEntry struct {
	Key   string        `json:"key"`
	Value LocalResource `json:"value"`
}

type resourceList struct {
	Entry List[resourceEntry] `json:"entry"`
}

// MarshalJSON writes the entries in the order of their keys.
func (r LocalResources) MarshalJSON() ([]byte, error) {
	list := make([]resourceEntry, 0, len(r))
	for _, key := range slices.Sorted(maps.Keys(r)) {
		list = append(list, resourceEntry{key, r[key]})
	}
	return json.Marshal(resourceList{list})
}

// UnmarshalJSON refuses any other form: a plain object would read as empty.
func (r *LocalResources) UnmarshalJSON(data []byte) error {
	var list resourceList
	if string(data) != `""` && decodeStrictly(data, &list) != nil {
		return &json.UnmarshalTypeError{Value: "value of another form", Type: reflect.TypeFor[LocalResources]()}
	}
	for _, item := range list.Entry {
		if *r == nil {
			*r = LocalResources{}
		}
		(*r)[item.Key] = item.Value
	}
	return nil
}

// validate checks the resources of a working directory that also holds files.
func (r LocalResources) validate(field string, files Entries) error {
	names := slices.Sorted(maps.Keys(r))
	for _, name := range names {
		resource := r[name]
		address, err := url.Parse(resource.URL)
		switch _, both := files[name]; {
		case both:
			return invalid(field, "%q is among the files too; keep one", name)
		case err != nil || address.Scheme == "" || !strings.HasPrefix(address.Path, "/"):
			return invalid(field, "the address of %q is not a URL; write one such as hdfs:///apps/job.jar or file:///opt/job.jar", name)
		case !slices.Contains([]ResourceType{ResourceFile, ResourceArchive, ResourcePattern}, resource.Type):
			return invalid(field, "the type of %q is %q; use %s, %s or %s",
				name, resource.Type, ResourceFile, ResourceArchive, ResourcePattern)
		case !slices.Contains([]Visibility{VisibilityApplication, VisibilityPrivate, VisibilityPublic}, resource.Visibility):
			return invalid(field, "the visibility of %q is %q; use %s, %s or %s",
				name, resource.Visibility, VisibilityApplication, VisibilityPrivate, VisibilityPublic)
		case resource.Pattern != "" && resource.Type != ResourcePattern:
			return invalid(field, "%q has a pattern and the type %s; remove the pattern, or use %s", name, resource.Type, ResourcePattern)
		}
	}
	if err := ValidateFileNames(slices.AppendSeq(names, maps.Keys(files))); err != nil {
		return invalid(field, "%v", err)
	}
	return nil
}
