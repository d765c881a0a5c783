// Package hadooptoken reads and writes Hadoop's tokens and token files, and knows how
// a client picks a token. It holds no key: package auth says whether a token is good.
//
// Its input comes from users, so no length in it is trusted.
package hadooptoken

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The kinds of tokens.
const (
	KindClient    = "RM_DELEGATION_TOKEN"
	KindMaster    = "YARN_AM_RM_TOKEN"
	KindNode      = "NMToken"
	KindContainer = "ContainerToken"
)

// NameService stands for the server in the URLs of staged files, as in webhdfs://rmserver/.
// A client finds the server's addresses in its configuration.
const NameService = "rmserver"

// ForWebHDFS returns the tokens by which a client sends an identifier and its password
// to [NameService]: one for webhdfs:// and one for swebhdfs://.
func ForWebHDFS(identifier, password []byte) []api.HadoopToken {
	return []api.HadoopToken{
		{Identifier: identifier, Password: password, Kind: "WEBHDFS delegation", Service: "ha-webhdfs:" + NameService},
		{Identifier: identifier, Password: password, Kind: "SWEBHDFS delegation", Service: "ha-swebhdfs:" + NameService},
	}
}

// subjectTag starts every identifier of rmserver's. Clients parse identifiers as protobuf messages to
// log them, and warn if they cannot. So ours is one with a single field, which no message of Hadoop's has.
var subjectTag = protowire.AppendTag(nil, 0x726d, protowire.BytesType)

// Identifier returns the identifier of rmserver's token for a subject.
func Identifier(subject string) []byte {
	return protowire.AppendString(bytes.Clone(subjectTag), subject)
}

// Subject undoes [Identifier]. It reports false for the identifier of another system.
func Subject(identifier []byte) (string, bool) {
	field, tagged := bytes.CutPrefix(identifier, subjectTag)
	subject, n := protowire.ConsumeString(field)
	return subject, tagged && n == len(field)
}

// Parse reads one token, as a launch's service data holds it.
func Parse(data []byte) (api.HadoopToken, error) {
	r := reader{rest: data}
	token := r.token()
	if err := r.end(); err != nil {
		return api.HadoopToken{}, fmt.Errorf("not a Hadoop token: %w", err)
	}
	return token, nil
}

// Append appends a token in the form that [Parse] reads.
func Append(b []byte, t api.HadoopToken) []byte {
	for _, field := range [][]byte{t.Identifier, t.Password, []byte(t.Kind), []byte(t.Service)} {
		b = appendBytes(b, field)
	}
	return b
}

// ParseURL reads a token in the form of WebHDFS's parameter delegation.
func ParseURL(text string) (api.HadoopToken, error) {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return api.HadoopToken{}, fmt.Errorf("not a Hadoop token: %w", err)
	}
	return Parse(data)
}

// FormatURL returns a token in the form that [ParseURL] reads.
func FormatURL(t api.HadoopToken) string { return base64.RawURLEncoding.EncodeToString(Append(nil, t)) }
