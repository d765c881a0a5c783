package httpapi

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// decodeConfXML reads a <sched-conf> document.
func decodeConfXML(text string) (api.ConfUpdate, error) {
	var update api.ConfUpdate
	// The decoder holds all of an element's attributes at once, each in ten times the memory of its text.
	if quotes := strings.Count(text, `"`) + strings.Count(text, "'"); quotes > 2*maxListItems {
		return update, invalid("body", "it passes the limit of %d attributes or quoted texts; send JSON", maxListItems)
	}
	if err := checkConfElements(text); err != nil {
		return update, err
	}
	if err := queueconf.NewXMLDecoder(text).Decode(&update); err != nil {
		return update, invalid("body", "it is not a <sched-conf> document: %v", err)
	}
	return update, nil
}

// confElements lists the children that each element of an update may have.
var confElements = map[string][]string{
	"":               {"sched-conf"},
	"sched-conf":     {"remove-queue", "add-queue", "update-queue", "global-updates"},
	"add-queue":      {"queue-name", "params"},
	"update-queue":   {"queue-name", "params"},
	"params":         {"entry"},
	"global-updates": {"entry"},
	"entry":          {"key", "value"},
}

// checkConfElements refuses the elements and text that decoding would skip: a misspelled
// <value> would otherwise delete its key.
func checkConfElements(text string) error {
	decoder := queueconf.NewXMLDecoder(text)
	open := []string{""}
	children := []int{0} // of each open element
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return invalid("body", "it is not XML: %v", err)
		}
		line, _ := decoder.InputPos()
		parent := open[len(open)-1]
		allowed := confElements[parent]
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			children[len(children)-1]++
			if children[0] > 1 {
				return invalid(name, "a second document begins on line %d; send one <sched-conf>", line)
			}
			if !slices.Contains(allowed, name) {
				return invalid(name, "the element on line %d has no place there; expected %s", line, describeElements(allowed))
			}
			if children[len(children)-1] > maxListItems {
				return invalid(parent, "it passes the limit of %d items on line %d; divide it among several requests", maxListItems, line)
			}
			open, children = append(open, name), append(children, 0)
		case xml.CharData:
			if len(allowed) > 0 && len(bytes.TrimSpace(token)) > 0 {
				return invalid(cmp.Or(parent, "body"), "the text that ends on line %d has no place there; expected %s",
					line, describeElements(allowed))
			}
		case xml.EndElement:
			open, children = open[:len(open)-1], children[:len(children)-1]
		}
	}
}

func describeElements(elements []string) string {
	if len(elements) == 0 {
		return "text"
	}
	return "<" + strings.Join(elements, "> or <") + ">"
}
