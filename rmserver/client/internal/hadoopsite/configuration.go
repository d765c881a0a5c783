package hadoopsite

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

const (
	// maxReferenceDepth is Hadoop's own limit on variables that refer to variables.
	maxReferenceDepth = 20
	// maxValueLength stops the expansion of a variable that multiplies itself.
	maxValueLength = 1000
	// maxIncludeDepth ends a cycle of files that include each other.
	maxIncludeDepth = 8
)

var variableReference = regexp.MustCompile(`\$\{[^{}$ ]+\}`)

// configuration holds the properties of the site files, by name.
type configuration map[string]queueconf.FileProperty

// load adds the properties of a file. Each replaces an earlier one, unless that is final.
func (c configuration) load(file string) error {
	properties, err := readFile(file, 0)
	for _, p := range properties {
		p.Name, p.Value = strings.TrimSpace(p.Name), strings.TrimSpace(p.Value)
		if !c[p.Name].Final {
			c[p.Name] = p
		}
	}
	return err
}

// get returns a value with ${key}, ${env.NAME} and ${env.NAME:-default} expanded.
// A reference to something that is not set stays as it is.
func (c configuration) get(key string) string {
	value := c[key].Value
	for i := 0; i < maxReferenceDepth && len(value) < maxValueLength; i++ {
		value = variableReference.ReplaceAllStringFunc(value, func(reference string) string {
			name := reference[2 : len(reference)-1]
			if variable, ok := strings.CutPrefix(name, "env."); ok {
				variable, fallback, _ := strings.Cut(variable, "-")
				return cmp.Or(os.Getenv(strings.TrimSuffix(variable, ":")), fallback, reference)
			}
			return cmp.Or(c[name].Value, reference)
		})
	}
	return value
}

// readFile returns the properties of a file and of those that it includes.
func readFile(file string, depth int) ([]queueconf.FileProperty, error) {
	if depth > maxIncludeDepth {
		return nil, fmt.Errorf("%s includes itself", file)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	text, err := queueconf.DecodeText(data)
	if err != nil {
		return nil, malformed(file, err)
	}
	reader := queueconf.XMLReader{Include: func(href string) ([]queueconf.FileProperty, error) {
		included := strings.TrimPrefix(href, "file:")
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(file), included)
		}
		return readFile(included, depth+1)
	}}
	properties, err := reader.Read(text)
	if errors.As(err, new(*queueconf.FileError)) {
		return nil, malformed(file, err)
	}
	return properties, err
}

// malformed does not wrap err, so that a file that includes this one is not blamed as well.
func malformed(file string, err error) error {
	return errors.New(filepath.Base(file) + " is not well-formed: " + err.Error())
}
