package digestmd5_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc/digestmd5"
)

// The values are those of the example for IMAP in RFC 2831.
var example = digestmd5.Response{
	Challenge: digestmd5.Challenge{Realm: "elwood.innosoft.com", Nonce: "OA6MG9tEQGm2hh"},
	Username:  "chris", ClientNonce: "OA6MHXh6VqTrRk", URI: "imap/elwood.innosoft.com", QOP: digestmd5.Auth,
}

func TestDigestsAreThoseOfTheRFC(t *testing.T) {
	signed := example.Sign("secret")
	if !bytes.Contains(signed, []byte("response=d388dad90d4bbd760a152321f2143af7,")) {
		t.Errorf("the response is %s", signed)
	}
	r, err := example.ParseResponse(signed)
	if err != nil || !r.Verify("secret") || r.Verify("Secret") {
		t.Errorf("the right password does not verify, or a wrong one does (%v)", err)
	}
	if got := string(r.Confirmation("secret")); got != "rspauth=ea40f60335c427b5527b84dbabcdfffd" {
		t.Errorf("the confirmation is %s", got)
	}
}

func TestChangedResponseIsRefused(t *testing.T) {
	for _, change := range [][2]string{
		{"OA6MG9", "OA6MG8"}, {"nc=00000001", "nc=00000002"}, {`realm="`, `realm="x`}, {"chris", "carla"},
		{"qop=auth", "qop=auth-int"}, {"qop=auth", "qop=auth-conf"}, {"OA6MHXh6VqTrRk", ""}, {"imap/", "pop/"},
		{"charset=utf-8", `authzid="root"`}, {"charset=utf-8", `username="root"`}, {"charset=utf-8", `"`},
	} {
		changed := strings.Replace(string(example.Sign("secret")), change[0], change[1], 1)
		if r, err := example.ParseResponse([]byte(changed)); err == nil && r.Verify("secret") {
			t.Errorf("%s was accepted", changed)
		}
	}
	if _, err := digestmd5.NewChallenge(example.Realm).ParseResponse(example.Sign("secret")); err == nil {
		t.Error("the response to one challenge passed for another's")
	}
}

func TestCipherNoticesEveryChange(t *testing.T) {
	unwrap := func(c *digestmd5.Cipher, wrapped []byte) (string, error) {
		var plain strings.Builder
		err := c.Unwrap(&plain, bytes.NewReader(wrapped), int64(len(wrapped)))
		return plain.String(), err
	}
	sender, _ := example.Ciphers("secret")
	first, second := sender.Wrap([]byte("first")), sender.Wrap([]byte("second"))
	receiver, otherDirection := example.Ciphers("secret")
	if got, err := unwrap(receiver, first); got != "first" || err != nil || bytes.Contains(first, []byte("first")) {
		t.Errorf("%q became %q (%v)", first, got, err)
	}
	refused := func(what string, c *digestmd5.Cipher, wrapped []byte) {
		if _, err := unwrap(c, wrapped); !errors.Is(err, digestmd5.ErrAltered) {
			t.Errorf("%s: got %v", what, err)
		}
	}
	fresh := func() *digestmd5.Cipher {
		c, _ := example.Ciphers("secret")
		return c
	}
	refused("repeated", receiver, first)
	refused("reflected", otherDirection, first)
	refused("one left out", fresh(), second)
	for i := range first {
		flipped := bytes.Clone(first)
		flipped[i] ^= 1
		refused("a flipped bit", fresh(), flipped)
		refused("cut short", fresh(), first[:i])
	}
}

func FuzzParseResponse(f *testing.F) {
	f.Add(example.Sign("secret"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := example.ParseResponse(data)
		if err == nil && r.Verify("secret") && (r.Username != example.Username || r.QOP != example.QOP) {
			t.Errorf("%q passed as %+v", data, r)
		}
	})
}
