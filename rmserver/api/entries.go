package api

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"
)

// Entries is a map of strings in Hadoop's form: {"entry":[{"key":…,"value":…}]}
// in JSON, and <entry><key>…</key><value>…</value></entry> in XML. Of two
// entries with one key, the last wins.
type Entries map[string]string

type entry struct {
	Key   string `json:"key"   xml:"key"`
	Value string `json:"value" xml:"value"`
}

type entryList struct {
	Entry List[entry] `json:"entry" xml:"entry"`
}

// MarshalJSON writes the entries in the order of their keys. It refuses bytes that
// are not UTF-8, which JSON would replace silently.
func (e Entries) MarshalJSON() ([]byte, error) {
	list := make([]entry, 0, len(e))
	for _, key := range slices.Sorted(maps.Keys(e)) {
		if !utf8.ValidString(key) || !utf8.ValidString(e[key]) {
			return nil, fmt.Errorf("the entry %q is not UTF-8; convert it, and encode binary data as text", key)
		}
		list = append(list, entry{key, e[key]})
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the caller's encoder decides that
	err := encoder.Encode(entryList{list})
	return bytes.TrimSpace(text.Bytes()), err
}

// UnmarshalJSON refuses any other form: a plain object would read as empty.
func (e *Entries) UnmarshalJSON(data []byte) error {
	// An array of entries is read in one pass. The fallback, which also takes a lone entry, needs a decoder for each.
	var usual struct{ Entry []struct{ Key, Value string } }
	if decodeStrictly(data, &usual) == nil {
		for _, item := range usual.Entry {
			e.set(item.Key, item.Value)
		}
		return nil
	}
	var list entryList
	if string(data) != `""` {
		if err := decodeStrictly(data, &list); err != nil {
			// The decoder adds the field's path to an error of this type only.
			return &json.UnmarshalTypeError{Value: "value of another form", Type: reflect.TypeFor[Entries]()}
		}
	}
	e.fill(list)
	return nil
}

// UnmarshalXML reads the entry elements under start.
func (e *Entries) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var list entryList
	err := d.DecodeElement(&list, &start)
	e.fill(list)
	return err
}

func (e *Entries) fill(list entryList) {
	for _, item := range list.Entry {
		e.set(item.Key, item.Value)
	}
}

func (e *Entries) set(key, value string) {
	if *e == nil {
		*e = Entries{}
	}
	(*e)[key] = value
}

func (e *entry) UnmarshalJSON(data []byte) error {
	type plain entry
	return decodeStrictly(data, (*plain)(e))
}

func decodeStrictly(data []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode(into)
}

// List is a JSON array that may also arrive as its lone element, which is how
// Hadoop before 3.5.0 writes a list of one, and how many clients send it.
type List[T any] []T

// UnmarshalJSON reads an array, or one element.
func (l *List[T]) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) || string(data) == "null" {
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make(List[T], 1)
	return json.Unmarshal(data, &(*l)[0])
}
