package store

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Sieve lets [Store.Sift] pass over applications without decoding them, which is
// most of what a search costs. It never holds back one that matches, but may let
// through one that does not. The zero value lets all through.
type Sieve struct {
	// Before leaves out this id and the later ones.
	Before api.AppID
	// Each of Words is a part of the id, user, name, type, queue or a tag, and each
	// of Values the whole of one, in any letter case.
	Words, Values []string
	// The outcome has one of States and one of Statuses.
	States   []api.AppState
	Statuses []api.FinalStatus
}

// Sift yields the finished applications that pass, newest id first. It reads a page
// at a time and holds no transaction while the loop's body runs. An error ends it.
func (s *Store) Sift(sieve Sieve) iter.Seq2[*record.App, error] {
	return func(yield func(*record.App, error) bool) {
		before, m := prefixDone+"~", sieve.mesh()
		if sieve.Before != (api.AppID{}) {
			before = prefixDone + appKey(sieve.Before)
		}
		for size := 16; ; size = min(2*size, 512) {
			page, err := s.historyPage(before, size, m)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, r := range page {
				if !yield(r, nil) {
					return
				}
			}
			if len(page) < size {
				return
			}
			before = prefixDone + appKey(page[size-1].ID)
		}
	}
}

func (s *Store) historyPage(before string, size int, m *mesh) (page []*record.App, err error) {
	err = s.view(func(t table) (err error) {
		c := t.b.Cursor()
		c.Seek([]byte(before)) // finds a key, since keyStart sorts after every one of the history
		for k, data := c.Prev(); len(page) < size && bytes.HasPrefix(k, []byte(prefixDone)); k, data = c.Prev() {
			key := k[len(prefixDone):]
			if !m.passes(key, data) {
				continue
			}
			r := &record.App{}
			if r.ID, err = parseAppKey(string(key)); err != nil {
				return err
			}
			if err := decode(k, data, r); err != nil {
				return err
			}
			page = append(page, r)
		}
		return nil
	})
	return page, err
}

// mesh is a sieve as the bytes to look for.
type mesh struct {
	inText           [][]byte // all of them
	states, statuses [][]byte // any of them
	text             []byte   // reused from record to record
}

func (s Sieve) mesh() *mesh {
	m := &mesh{states: members("state", s.States), statuses: members("status", s.Statuses)}
	for _, word := range s.Words {
		m.inText = append(m.inText, []byte(strings.ToLower(word)))
	}
	for _, value := range s.Values {
		m.inText = append(m.inText, []byte("\x00"+strings.ToLower(value)+"\x00"))
	}
	return m
}

func members[T ~string](name string, values []T) (all [][]byte) {
	for _, value := range values {
		all = append(all, []byte(`"`+name+`":"`+string(value)+`"`))
	}
	return all
}

func (m *mesh) passes(key, data []byte) bool {
	if len(m.inText) > 0 {
		// The texts of a [record.App] all come before its size. What looks otherwise is left to the decoder.
		head, _, ok := bytes.Cut(data, []byte(`,"size":`))
		if !ok {
			return true
		}
		m.text = appendValues(appendID(m.text[:0], key), head)
		if slices.ContainsFunc(m.inText, func(part []byte) bool { return !bytes.Contains(m.text, part) }) {
			return false
		}
	}
	return hasAny(data, m.states) && hasAny(data, m.statuses)
}

func hasAny(data []byte, parts [][]byte) bool {
	return len(parts) == 0 || slices.ContainsFunc(parts, func(part []byte) bool { return bytes.Contains(data, part) })
}

// appendID writes a key as [api.AppID.String] writes its id, and a NUL.
func appendID(text, key []byte) []byte {
	unpadded := func(digits []byte, least int) []byte {
		for len(digits) > least && digits[0] == '0' {
			digits = digits[1:]
		}
		return digits
	}
	cluster, seq, _ := bytes.Cut(key, []byte("/"))
	text = append(append(text, "application_"...), unpadded(cluster, 1)...)
	return append(append(append(text, '_'), unpadded(seq, 4)...), 0)
}

// appendValues writes the strings in a stretch of JSON that are not keys, in lower case, each with a NUL.
func appendValues(text, data []byte) []byte {
	for open := 0; open < len(data); open++ {
		if data[open] != '"' {
			continue
		}
		end, plain, mark := open+1, true, len(text)
		for ; end < len(data) && data[end] != '"'; end++ {
			c := data[end]
			switch {
			case 'A' <= c && c <= 'Z':
				c += 'a' - 'A'
			case c == '\\':
				plain, end = false, end+1
			case c >= utf8.RuneSelf:
				plain = false
			}
			text = append(text, c)
		}
		switch {
		case end+1 < len(data) && data[end+1] == ':':
			text = text[:mark]
		case plain:
			text = append(text, 0)
		default:
			var value string
			_ = json.Unmarshal(data[open:min(end+1, len(data))], &value) // a damaged text matches nothing
			text = append(append(text[:mark], strings.ToLower(value)...), 0)
		}
		open = end
	}
	return text
}
