package queueconf

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// RenderXML returns a file in Hadoop's configuration format. The properties are sorted
// by name, so that the file's diffs are small.
func RenderXML(properties map[string]string) (string, error) {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	var file struct {
		XMLName    xml.Name   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		// The encoder would silently replace these characters.
		if strings.ContainsFunc(name+properties[name], isForbiddenInXML) {
			return "", fmt.Errorf("%q or its value holds a control character, which XML cannot; remove it", name)
		}
		file.Properties = append(file.Properties, property{name, properties[name]})
	}
	text, err := xml.MarshalIndent(file, "", "  ")
	return xml.Header + string(text) + "\n", err
}

func isForbiddenInXML(r rune) bool {
	return r == 0xFFFE || r == 0xFFFF || r < ' ' && !strings.ContainsRune("\t\n\r", r)
}
