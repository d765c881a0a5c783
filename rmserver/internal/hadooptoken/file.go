package hadooptoken

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// File is a token file, which HADOOP_TOKEN_FILE_LOCATION names and a launch carries. The zero value is an empty one.
type File struct {
	Tokens  map[string]api.HadoopToken // by alias
	Secrets map[string][]byte          // by alias
}

// A file starts with magic and its version.
const (
	magic           = "HDTS"
	versionWritable = 0
	versionProtobuf = 1
)

// MaxEntries is how many tokens and secrets a file may hold. An entry takes far more memory than the few bytes that declare it.
const MaxEntries = 10_000

var errTooMany = fmt.Errorf("it has more than %d tokens and secrets", MaxEntries)

// ParseFile reads a file of either version. No data is an empty file. The result refers to data.
func ParseFile(data []byte) (File, error) {
	if len(data) == 0 {
		return File{}, nil
	}
	f := File{Tokens: map[string]api.HadoopToken{}, Secrets: map[string][]byte{}}
	var err error
	switch body, hasMagic := bytes.CutPrefix(data, []byte(magic)); {
	case !hasMagic || len(body) == 0:
		err = errors.New("it does not start with " + magic + " and a version")
	case body[0] == versionWritable:
		err = f.parseWritable(body[1:])
	case body[0] == versionProtobuf:
		err = f.parseProtobuf(body[1:])
	default:
		err = fmt.Errorf("its version is %d, and only 0 and 1 are known", body[0])
	}
	if err != nil {
		return File{}, fmt.Errorf("not a Hadoop token file: %w", err)
	}
	return f, nil
}

func (f *File) parseWritable(body []byte) error {
	r := reader{rest: body}
	tokens := r.vint()
	if tokens > MaxEntries {
		return errTooMany
	}
	for range tokens {
		alias := string(r.bytes())
		f.Tokens[alias] = r.token()
	}
	secrets := r.vint()
	if secrets > MaxEntries-int64(len(f.Tokens)) {
		return errTooMany
	}
	for range secrets {
		alias := string(r.bytes())
		f.Secrets[alias] = r.bytes()
	}
	return r.end()
}

// parseProtobuf reads a message whose field 1 repeats the tokens and field 2 the secrets.
// Each is an entry of an alias (1), and a token (2) or a secret (3).
func (f *File) parseProtobuf(body []byte) error {
	message, n := protowire.ConsumeBytes(body)
	if n < 0 {
		return protowire.ParseError(n)
	}
	if err := (&reader{rest: body[n:]}).end(); err != nil {
		return err
	}
	return eachField(message, func(number protowire.Number, value []byte) error {
		if number > 2 {
			return nil
		}
		if len(f.Tokens)+len(f.Secrets) == MaxEntries {
			return errTooMany
		}
		entry, err := firstFields(value)
		if err != nil {
			return err
		}
		alias := string(entry[1])
		if number == 2 {
			f.Secrets[alias] = entry[3]
			return nil
		}
		token, err := firstFields(entry[2])
		f.Tokens[alias] = api.HadoopToken{Identifier: token[1], Password: token[2], Kind: string(token[3]), Service: string(token[4])}
		return err
	})
}

// firstFields returns the fields 1 to 4 of a message, by number.
func firstFields(message []byte) (fields [5][]byte, err error) {
	err = eachField(message, func(number protowire.Number, value []byte) error {
		if int(number) < len(fields) {
			fields[number] = value
		}
		return nil
	})
	return fields, err
}

// eachField visits the fields of a message, all of which must be strings, bytes or messages.
func eachField(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, typ, tagSize := protowire.ConsumeTag(message)
		if tagSize < 0 {
			return protowire.ParseError(tagSize)
		}
		if typ != protowire.BytesType {
			return fmt.Errorf("its field %d has the wrong type", number)
		}
		value, size := protowire.ConsumeBytes(message[tagSize:])
		if size < 0 {
			return protowire.ParseError(size)
		}
		if err := visit(number, value); err != nil {
			return err
		}
		message = message[tagSize+size:]
	}
	return nil
}

// Add adds tokens, each with its service as its alias, or its kind if it has no service.
func (f *File) Add(tokens ...api.HadoopToken) {
	if f.Tokens == nil {
		f.Tokens = map[string]api.HadoopToken{}
	}
	for _, token := range tokens {
		f.Tokens[cmp.Or(token.Service, token.Kind)] = token
	}
}

// RemoveOurs removes every token that an rmserver issued, whatever its alias, kind and service.
func (f *File) RemoveOurs() {
	maps.DeleteFunc(f.Tokens, func(_ string, token api.HadoopToken) bool {
		_, ours := Subject(token.Identifier)
		return ours
	})
}

// Bytes returns the file in version 0, which every release of Hadoop reads. Equal files give equal bytes.
func (f *File) Bytes() []byte {
	b := append([]byte(magic), versionWritable)
	b = AppendVInt(b, int64(len(f.Tokens)))
	for _, alias := range slices.Sorted(maps.Keys(f.Tokens)) {
		b = Append(appendBytes(b, []byte(alias)), f.Tokens[alias])
	}
	b = AppendVInt(b, int64(len(f.Secrets)))
	for _, alias := range slices.Sorted(maps.Keys(f.Secrets)) {
		b = appendBytes(appendBytes(b, []byte(alias)), f.Secrets[alias])
	}
	return b
}
