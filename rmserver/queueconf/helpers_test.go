package queueconf

import (
	"errors"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// sample is the tree that tests start from.
const sample = `
	root.queues=default,etl,a,a_b
	root.default.capacity=40
	root.etl.capacity=60
	root.etl.queues=day,night
	root.etl.day.capacity=1w
	root.etl.night.capacity=2w
	root.a.capacity=0
	root.a_b.capacity=0
`

// fullKey adds the capacity scheduler's prefix to a key that does not start with yarn.
func fullKey(key string) string {
	if strings.HasPrefix(key, "yarn.") {
		return key
	}
	return confPrefix + key
}

// pairs reads KEY=VALUE items, separated by lines or semicolons. ␣ is a space that is kept.
func pairs(text string) map[string]string {
	m := map[string]string{}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ';' }) {
		if key, value, ok := strings.Cut(strings.ReplaceAll(strings.TrimSpace(item), "␣", " "), "="); ok {
			m[key] = value
		}
	}
	return m
}

// props is pairs with full keys.
func props(text string) map[string]string {
	m := map[string]string{}
	for key, value := range pairs(text) {
		m[fullKey(key)] = value
	}
	return m
}

func mustParse(t testing.TB, text string) *Config {
	t.Helper()
	c, err := Parse(props(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantError(t *testing.T, err error, code api.Code, field, fragment string) {
	t.Helper()
	got, ok := errors.AsType[*api.Error](err)
	if !ok {
		t.Fatalf("got %v, want %s on %s", err, code, field)
	}
	if got.Code != code || got.Field != field || !strings.Contains(got.Message, fragment) {
		t.Errorf("got %s %v\nwant %s %s: …%s…", got.Code, got, code, field, fragment)
	}
}
