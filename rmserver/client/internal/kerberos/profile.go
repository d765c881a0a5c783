package kerberos

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

// This file has the syntax of krb5.conf. The library's parser follows no include, keeps one
// section and one realm of each name, and fails on blocks and values that it does not know.

// maxIncludeDepth ends a cycle of files that include each other.
const maxIncludeDepth = 8

var (
	includeDirective = regexp.MustCompile(`^include(dir)?\s+([^=\s].*)`)
	// includedName matches the files that includedir reads, which leaves out an editor's backups.
	includedName = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)
)

// profile is MIT's name for the tree that the files make up together. A node is a section, a block
// or a setting. One that is written several times has all its children and values, in order.
type profile struct {
	children map[string]*profile
	values   []string
	final    bool // marked with *: the later files of a list add nothing to it
}

// get returns the node at a path, which is empty if no file has it.
func (p *profile) get(path ...string) *profile {
	for _, name := range path {
		p = p.children[name]
		if p == nil {
			return &profile{}
		}
	}
	return p
}

// value returns the first value, which is the one that counts, or "".
func (p *profile) value() string {
	if len(p.values) == 0 {
		return ""
	}
	return p.values[0]
}

// child returns the node of a name, and makes it if need be.
func (p *profile) child(name string) *profile {
	if p.children == nil {
		p.children = map[string]*profile{}
	}
	if p.children[name] == nil {
		p.children[name] = &profile{}
	}
	return p.children[name]
}

// merge adds what a later file of a list says.
func (p *profile) merge(later *profile) {
	if p.final {
		return
	}
	p.values, p.final = append(p.values, later.values...), later.final
	for name, child := range later.children {
		p.child(name).merge(child)
	}
}

// readProfile reads a list of files and directories, and reports whether any of them exists.
// One that may not be read is passed over, unless there is no other.
func readProfile(list string) (p *profile, found bool, err error) {
	p = &profile{}
	var denied error
	for _, name := range filepath.SplitList(list) {
		isDir, err := probe(name)
		if errors.Is(err, fs.ErrPermission) {
			denied = err
			continue
		}
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var next profile
		if err := next.include(name, isDir, 0); err != nil {
			return nil, false, err
		}
		p.merge(&next)
		found = true
	}
	if !found {
		return p, false, denied
	}
	return p, true, nil
}

// probe reports whether a name can be opened, and is that of a directory.
func probe(name string) (isDir bool, err error) {
	f, err := os.Open(name)
	if err != nil {
		return false, err
	}
	defer f.Close()
	info, err := f.Stat()
	return err == nil && info.IsDir(), err
}

func (p *profile) include(name string, isDir bool, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s includes itself", name)
	}
	if !isDir {
		return p.parseFile(name, depth)
	}
	entries, err := os.ReadDir(name)
	for _, entry := range entries {
		if err == nil && !entry.IsDir() && includedName.MatchString(entry.Name()) {
			err = p.parseFile(filepath.Join(name, entry.Name()), depth)
		}
	}
	return err
}

func (p *profile) parseFile(file string, depth int) error {
	text, err := textfile.Read(file)
	if err != nil {
		return err
	}
	var open []*profile // the section, and the blocks within it
	var latest *profile // the last setting, whose brace may stand on the next line
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		switch include := includeDirective.FindStringSubmatch(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case include != nil:
			if err := p.include(include[2], include[1] == "dir", depth+1); err != nil {
				return err
			}
		case line[0] == '[':
			name, rest, _ := strings.Cut(line[1:], "]")
			open = []*profile{p.child(name)}
			open[0].markIfFinal(rest)
		case len(open) == 0: // what stands before the first section is a comment
		case line[0] == '{' && latest != nil:
			open = append(open, latest)
		case line[0] == '}' && len(open) > 1:
			open[len(open)-1].markIfFinal(line[1:])
			open = open[:len(open)-1]
		case strings.Contains(line, "="):
			name, value, _ := strings.Cut(line, "=")
			latest = open[len(open)-1].child(strings.TrimRight(name, "* \t"))
			latest.final = latest.final || strings.Contains(name, "*")
			value = parseValue(value)
			if value == "{" {
				open = append(open, latest)
			} else if value != "" {
				latest.values = append(latest.values, value)
			}
		case open[0] == p.get("realms"): // other sections may belong to other programs
			return fmt.Errorf("line %d of %s is no setting; write it as name = value, or remove it", i+1, file)
		}
	}
	return nil
}

func (p *profile) markIfFinal(rest string) { p.final = p.final || strings.HasPrefix(rest, "*") }

// parseValue removes quotes, or else a comment, which no value that is used here could be mistaken for.
func parseValue(text string) string {
	text = strings.TrimSpace(text)
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		value, _, _ := strings.Cut(quoted, `"`)
		return strings.ReplaceAll(value, `\\`, `\`)
	}
	if i := strings.IndexAny(text, "#;"); i >= 0 {
		return strings.TrimSpace(text[:i])
	}
	return text
}
