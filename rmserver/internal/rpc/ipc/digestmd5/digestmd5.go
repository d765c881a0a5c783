// Package digestmd5 is the SASL mechanism DIGEST-MD5 of RFC 2831, as far as Hadoop's tokens need it:
// the initial authentication, and either no protection after it or encryption with RC4.
//
// MD5 and RC4 are broken, and are here only because Hadoop's clients offer nothing better.
package digestmd5

import (
	"crypto/md5" //nolint:gosec // the mechanism
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// The qualities of protection.
const (
	Auth     = "auth"      // nothing protects what follows the authentication
	AuthConf = "auth-conf" // all that follows is encrypted
)

// firstUse is the count of a nonce. Each is used once.
const firstUse = "00000001"

// Challenge is the server's first message.
type Challenge struct{ Realm, Nonce string }

// NewChallenge returns a challenge for one connection.
func NewChallenge(realm string) Challenge { return Challenge{Realm: realm, Nonce: rand.Text()} }

// Bytes encodes the challenge, with an offer of both qualities of protection.
func (c Challenge) Bytes() []byte {
	return fmt.Appendf(nil, `realm=%q,nonce=%q,qop="auth,auth-conf",cipher="rc4",charset=utf-8,algorithm=md5-sess`, c.Realm, c.Nonce)
}

// ParseChallenge is for clients.
func ParseChallenge(data []byte) (Challenge, error) {
	d, err := parseDirectives(data)
	return Challenge{Realm: d["realm"], Nonce: d["nonce"]}, err
}

// Response is the client's answer to a challenge.
type Response struct {
	Challenge
	Username, ClientNonce, URI, QOP string

	digest string
}

// ParseResponse checks all of a response but its digest, for which see [Response.Verify].
func (c Challenge) ParseResponse(data []byte) (Response, error) {
	d, err := parseDirectives(data)
	r := Response{
		Challenge: Challenge{Realm: d["realm"], Nonce: d["nonce"]},
		Username:  d["username"], ClientNonce: d["cnonce"], URI: d["digest-uri"], QOP: d["qop"], digest: d["response"],
	}
	switch {
	case err != nil:
		return Response{}, err
	case r.Challenge != c || d["nc"] != firstUse:
		return Response{}, errors.New("it answers another challenge")
	case r.QOP != Auth && (r.QOP != AuthConf || d["cipher"] != "rc4"):
		return Response{}, errors.New("it chooses a protection that was not offered")
	case r.ClientNonce == "":
		return Response{}, errors.New("it has no cnonce")
	case d["authzid"] != "":
		return Response{}, errors.New("it asks to act as another user")
	}
	return r, nil
}

// Sign encodes the response of a client that knows the password.
func (r Response) Sign(password string) []byte {
	return fmt.Appendf(nil, `charset=utf-8,username=%q,realm=%q,nonce=%q,nc=%s,cnonce=%q,digest-uri=%q,response=%s,qop=%s,cipher=rc4`,
		r.Username, r.Realm, r.Nonce, firstUse, r.ClientNonce, r.URI, r.digestOf("AUTHENTICATE", password), r.QOP)
}

// Verify reports whether the client knows the password.
func (r Response) Verify(password string) bool {
	return subtle.ConstantTimeCompare([]byte(r.digest), []byte(r.digestOf("AUTHENTICATE", password))) == 1
}

// Confirmation is the server's last message, which shows that it knows the password too.
func (r Response) Confirmation(password string) []byte {
	return []byte("rspauth=" + r.digestOf("", password))
}

func (r Response) digestOf(method, password string) string {
	a2 := []string{method, r.URI}
	if r.QOP == AuthConf {
		a2 = append(a2, strings.Repeat("0", 32))
	}
	key := hex.EncodeToString(r.sessionKey(password))
	return hex.EncodeToString(sum(key, r.Nonce, firstUse, r.ClientNonce, r.QOP, hex.EncodeToString(sum(a2...))))
}

// sessionKey is the RFC's H(A1).
func (r Response) sessionKey(password string) []byte {
	return sum(string(sum(r.Username, r.Realm, password)), r.Nonce, r.ClientNonce)
}

// sum hashes the parts, with colons between them.
func sum(parts ...string) []byte {
	digest := md5.Sum([]byte(strings.Join(parts, ":"))) //nolint:gosec // the mechanism
	return digest[:]
}

// directive takes no escapes in a quoted value, since all of Hadoop's values are base64 or plain words.
var directive = regexp.MustCompile(`^\s*([a-z-]+)=(?:"([^"\\]*)"|([^\s",]*))\s*(?:,|$)`)

func parseDirectives(data []byte) (map[string]string, error) {
	directives := map[string]string{}
	for len(data) > 0 {
		match := directive.FindSubmatch(data)
		if match == nil {
			return nil, errors.New("it is no list of name=value")
		}
		name := string(match[1])
		if _, repeated := directives[name]; repeated {
			return nil, fmt.Errorf("it has %.40s twice", name)
		}
		directives[name] = string(match[2]) + string(match[3])
		data = data[len(match[0]):]
	}
	return directives, nil
}
