package api

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
)

// The limits of a submission.
const (
	MaxInstances = 10_000 // of one application
	MaxAttempts  = 100    // of one application

	maxNameBytes  = 1024
	maxQueueBytes = 20_000 // the path of the deepest queue is shorter
	maxTags       = 100
	maxTagBytes   = 256
	maxLocations  = 1000
	// Linux refuses to start a process with a longer argument or variable.
	maxArgumentBytes = 128<<10 - 1
	maxFileNameBytes = 255
	maxFilePathBytes = 1024
)

// NewApplication is a fresh id to submit under.
type NewApplication struct {
	ID      string   `json:"application-id"`
	Largest Resource `json:"maximum-resource-capability"`
}

// Submission describes an application to run. Sending one again changes nothing.
type Submission struct {
	ID          string `json:"application-id,omitempty"`
	Name        string `json:"application-name,omitempty"`
	Type        string `json:"application-type,omitempty"`
	Queue       string `json:"queue,omitempty"`    // a path, or a unique leaf name; empty lets the mappings choose
	Priority    *int32 `json:"priority,omitempty"` // higher goes first; nil takes the queue's default
	Tags        Tags   `json:"application-tags,omitzero"`
	Launch      Launch `json:"am-container-spec"`
	Size        Size   `json:"resource"` // of each instance, or of the master
	MaxAttempts int    `json:"max-app-attempts,omitempty"`
	NodeLabel   string `json:"app-node-label-expression,omitempty"`

	// The rest is rmserver only.

	Instances int             `json:"instances,omitempty"` // copies of a plain command; 0 means 1
	Master    bool            `json:"master,omitempty"`    // the command registers and asks for containers
	Locality  Locality        `json:"locality,omitzero"`
	Timeouts  TimeoutSettings `json:"timeouts,omitzero"`
	// GraceSeconds is the time from SIGTERM to SIGKILL. nil takes the server's.
	GraceSeconds *float64 `json:"graceSeconds,omitempty"`
	// SubmitsApplications lets the command submit as its owner, with [EnvToken]. What it submits ends when it does.
	SubmitsApplications bool `json:"submitsApplications,omitempty"`
	// Claim is a condition of the request, and is not stored. On Hadoop the client emulates it.
	Claim *TagClaim `json:"claim,omitempty"`
	// OverRPC marks what one of Hadoop's clients has submitted. It can be read, but not submitted again.
	OverRPC bool `json:"overRpc,omitempty"`
}

// Tags labels an application. Servers keep them in lower case, as a set.
type Tags struct {
	Tag List[string] `json:"tag"`
}

// TimeoutSettings holds the deadlines that are set together with a submission.
type TimeoutSettings struct {
	Timeout []TimeoutSetting `json:"timeout"`
}

// Locality names where a container would rather run. After the scheduler's
// locality delay it runs anywhere.
type Locality struct {
	Nodes []string `json:"nodes,omitempty"`
	Racks []string `json:"racks,omitempty"`
}

// Launch says what a container runs.
type Launch struct {
	Commands    Commands `json:"commands"`
	Environment Entries  `json:"environment,omitempty"`
	// LocalResources needs Hadoop, or [FeatureLocalResources].
	LocalResources LocalResources `json:"local-resources,omitempty"`
	// Files maps a path in the working directory to its text. rmserver only.
	Files Entries `json:"files,omitempty"`
	// Secrets are further variables, which go to the node and to nobody else. rmserver only.
	Secrets Entries `json:"secret-environment,omitempty"`
	// Verbatim keeps rmserver from expanding <LOG_DIR>, <CPS> and {{NAME}} in a submission's command and
	// environment, as Hadoop does. The Go client sets it. An ApplicationMaster's launches are always verbatim.
	Verbatim bool `json:"verbatim,omitempty"`
	// Hadoop is for rmserver's own use.
	Hadoop *HadoopLaunch `json:"-"`
}

// Commands holds the text given to the shell.
type Commands struct {
	Command string `json:"command"`
}

// Validate checks all that can be checked without a server.
func (s *Submission) Validate() error {
	id, err := ParseAppID(s.ID)
	if err != nil {
		return invalid("application-id", "%v. Get one from POST %s/apps/new-application", err, BasePath)
	}
	if s.Claim != nil {
		if err := s.Claim.validate(id, s.Tags.Tag); err != nil {
			return err
		}
	}
	return s.validateWithoutID()
}

func (s *Submission) validateWithoutID() error {
	if err := ValidateGrace(s.GraceSeconds); err != nil {
		return err
	}
	switch {
	case len(s.Name) > maxNameBytes:
		return invalid("application-name", "has %d bytes; shorten it to %d", len(s.Name), maxNameBytes)
	case len(s.Type) > maxNameBytes:
		return invalid("application-type", "has %d bytes; shorten it to %d", len(s.Type), maxNameBytes)
	case len(s.Queue) > maxQueueBytes:
		return invalid("queue", "has %d bytes, and no queue's path has more than %d; name a queue", len(s.Queue), maxQueueBytes)
	case s.Instances < 0 || s.Instances > MaxInstances:
		return invalid("instances", "%d is out of range; give 1 to %d", s.Instances, MaxInstances)
	case s.Master && s.Instances > 1:
		return invalid("instances", "a master runs once and asks for its own containers; remove instances or master")
	case s.MaxAttempts < 0 || s.MaxAttempts > MaxAttempts:
		return invalid("max-app-attempts", "%d is out of range; give 1 to %d", s.MaxAttempts, MaxAttempts)
	case len(s.Tags.Tag) > maxTags:
		return invalid("application-tags", "there are %d tags; keep at most %d", len(s.Tags.Tag), maxTags)
	}
	for _, tag := range s.Tags.Tag {
		if err := ValidateTag(tag); err != nil {
			return invalid("application-tags", "%v", err)
		}
		if IsChildTag(tag) {
			return invalid("application-tags", "only the server gives the tag %q, to what that application submits; leave it out", tag)
		}
	}
	if err := ValidateLabel(s.NodeLabel); err != nil {
		return invalid("app-node-label-expression", "%v", err)
	}
	if err := s.Timeouts.validate(); err != nil {
		return err
	}
	if err := s.Size.validate("resource"); err != nil {
		return err
	}
	if err := s.Locality.validate("locality"); err != nil {
		return err
	}
	return s.Launch.validate("am-container-spec")
}

func (s TimeoutSettings) validate() error {
	for i, t := range s.Timeout {
		field := fmt.Sprintf("timeouts.timeout[%d]", i)
		if _, _, err := t.Limit(field); err != nil {
			return err
		}
		sameType := func(o TimeoutSetting) bool { return strings.EqualFold(string(o.Type), string(t.Type)) }
		if slices.ContainsFunc(s.Timeout[:i], sameType) {
			return invalid(field+".type", "%s is given twice; keep one", t.Type)
		}
	}
	return nil
}

func (l Locality) validate(field string) error {
	if n := len(l.Nodes) + len(l.Racks); n > maxLocations {
		return invalid(field, "names %d places; keep at most %d", n, maxLocations)
	}
	for _, name := range l.Nodes {
		if err := ValidateNodeName(name); err != nil {
			return invalid(field+".nodes", "%v", err)
		}
	}
	for _, name := range l.Racks {
		if err := ValidateRack(name); err != nil {
			return invalid(field+".racks", "%v", err)
		}
	}
	return nil
}

func (l Launch) validate(field string) error {
	if err := ValidateCommand(l.Commands.Command); err != nil {
		return invalid(field+".commands.command", "%v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Environment)) {
		if err := ValidateVariable(name, l.Environment[name]); err != nil {
			return invalid(field+".environment", "%v", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Secrets)) {
		if _, both := l.Environment[name]; both {
			return invalid(field+".secret-environment", "%q is in the environment too; keep one", name)
		}
		if err := ValidateVariable(name, l.Secrets[name]); err != nil {
			return invalid(field+".secret-environment", "%v", err)
		}
	}
	if err := ValidateFileNames(slices.Sorted(maps.Keys(l.Files))); err != nil {
		return invalid(field+".files", "%v", err)
	}
	return l.LocalResources.validate(field+".local-resources", l.Files)
}

// ValidateCommand checks that a shell can be given the command.
func ValidateCommand(command string) error {
	switch {
	case strings.TrimSpace(UnixText(command)) == "":
		return fmt.Errorf("the command is empty; give the shell something to run")
	case strings.ContainsRune(command, 0):
		return fmt.Errorf("the command holds a NUL byte, which no process can be given; remove it")
	case len(command) > maxArgumentBytes:
		return fmt.Errorf("the command has %d bytes and a process takes %d; move the script to files", len(command), maxArgumentBytes)
	}
	return nil
}

// ValidateVariable checks that a process can be given an environment variable.
func ValidateVariable(name, value string) error {
	switch {
	case name == "" || strings.ContainsAny(name, "=\x00"):
		return fmt.Errorf("%q cannot name a variable; use a name without = or NUL", name)
	case strings.ContainsRune(value, 0):
		return fmt.Errorf("the value of %q holds a NUL byte, which no process can be given; remove it", name)
	case len(name)+1+len(value) > maxArgumentBytes:
		return fmt.Errorf("%q has %d bytes and a process takes %d with the name; move it to files", name, len(value), maxArgumentBytes)
	}
	return nil
}

// ValidateFileNames checks that the names can all be files of one working directory.
func ValidateFileNames(names []string) error {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	tooLong := func(part string) bool { return len(part) > maxFileNameBytes }
	for _, name := range names {
		if len(name) > maxFilePathBytes {
			return fmt.Errorf("the path that begins %.40q has %d bytes; shorten it to %d", name, len(name), maxFilePathBytes)
		}
		if name == "." || !fs.ValidPath(name) || strings.ContainsRune(name, 0) {
			return fmt.Errorf("%q is not a plain path inside the working directory; write one such as run.sh or conf/app.yaml", name)
		}
		if slices.ContainsFunc(strings.Split(name, "/"), tooLong) {
			return fmt.Errorf("%q has a part longer than %d bytes; shorten it", name, maxFileNameBytes)
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if taken[dir] {
				return fmt.Errorf("%q is a file, but %q needs it to be a directory; rename one", dir, name)
			}
		}
	}
	return nil
}

// ValidateTag checks that a tag survives the comma-separated list in a reply.
func ValidateTag(tag string) error {
	if tag == "" || tag != strings.TrimSpace(tag) || len(tag) > maxTagBytes ||
		strings.ContainsFunc(tag, func(r rune) bool { return r == ',' || unicode.IsControl(r) }) {
		return fmt.Errorf("%q cannot be a tag; use 1 to %d bytes without commas, control characters or surrounding spaces",
			tag, maxTagBytes)
	}
	return nil
}
