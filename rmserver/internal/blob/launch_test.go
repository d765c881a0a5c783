package blob

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// memory is a content store for tests.
type memory map[string]string

func (m memory) put(r io.Reader) (record.Content, error) {
	var text strings.Builder
	content, err := Identify(io.TeeReader(r, &text))
	m[content.Digest] = text.String()
	return content, err
}

type textFile struct{ *strings.Reader }

func (textFile) Close() error { return nil }

func (m memory) open(digest string) (io.ReadSeekCloser, error) {
	return textFile{strings.NewReader(m[digest])}, nil
}

func numbered[V any](n int, value V) map[string]V {
	entries := map[string]V{}
	for i := range n {
		entries[fmt.Sprint("name", i)] = value
	}
	return entries
}

func TestSplitLaunchIsSmallAndLoadsAsItWas(t *testing.T) {
	small, large := "ü <&> \"\\\n\x01", strings.Repeat("x", MinFileBytes)
	resource := record.Resource{URL: "file:///r", Type: "FILE", Visibility: "PUBLIC", Size: 1, Timestamp: 2}
	for name, c := range map[string]struct {
		launch record.Launch
		pieces int
	}{
		"everything small": {record.Launch{
			Command: small, Environment: numbered(2, small), Files: numbered(2, small), Secrets: numbered(2, small),
			Resources: numbered(2, resource),
		}, 0},
		"the longest inline command": {record.Launch{Command: large[:MaxInlineBytes]}, 0},
		"a long command":             {record.Launch{Command: large[:MaxInlineBytes+1], Secrets: numbered(1, small)}, 1},
		"many variables":             {record.Launch{Command: small, Environment: numbered(1013, "")}, 1},
		"many resources":             {record.Launch{Command: small, Resources: numbered(101, resource)}, 1},
		"many tiny files":            {record.Launch{Command: small, Files: numbered(30_011, small)}, 1},
		"files just too small":       {record.Launch{Files: map[string]string{"a": large[1:], "b": "b" + large[2:]}}, 1},
		"large files":                {record.Launch{Files: map[string]string{"a": large, "b": large, "c": large + small, "d": ""}}, 2},
		"large secrets":              {record.Launch{Command: small, Secrets: numbered(3, large)}, 1},
		"everything large": {record.Launch{
			Command: large, Environment: numbered(2, large), Files: map[string]string{"a": large, "b": small}, Secrets: numbered(1, large),
		}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			before, _ := json.Marshal(c.launch)
			stored := memory{}
			split, err := SplitLaunch(c.launch, stored.put)
			text, _ := json.Marshal(split)
			if err != nil || len(stored) != c.pieces || len(split.Contents()) != c.pieces || len(text) > MaxInlineBytes+100 {
				t.Fatalf("stored %d pieces, listed %d, in a record of %d bytes: %v", len(stored), len(split.Contents()), len(text), err)
			}
			loaded, err := LoadLaunch(split, stored.open)
			after, _ := json.Marshal(c.launch)
			reloaded, _ := json.Marshal(loaded)
			if err != nil || string(after) != string(before) || string(reloaded) != string(before) {
				t.Errorf("the launch changed (%v): %.300s", err, reloaded)
			}
		})
	}
}

func TestSecretsHaveNoEffectOnTheRestOfASplitLaunch(t *testing.T) {
	var want *record.Spec
	for _, size := range []int{0, 1, MaxInlineBytes - 100, MaxInlineBytes + 1} {
		launch := record.Launch{Command: strings.Repeat("c", MaxInlineBytes-1), Secrets: numbered(1, strings.Repeat("s", size))}
		split, err := SplitLaunch(launch, Identify)
		if err != nil || !split.HasSecrets() {
			t.Fatalf("the secret of %d bytes is gone: %v", size, err)
		}
		got := (&record.Spec{Launch: split}).WithoutSecrets()
		if want == nil {
			want = got
		}
		if diff := cmp.Diff(want, got); diff != "" || got.Launch.HasSecrets() {
			t.Errorf("with a secret of %d bytes: %s", size, diff)
		}
	}
}

func TestInlineVariableWinsOverAStoredOne(t *testing.T) {
	for _, environment := range []map[string]string{nil, {"A": "stored", "B": "b"}} {
		stored := memory{}
		split, _ := SplitLaunch(record.Launch{Command: strings.Repeat("c", 2*MaxInlineBytes), Environment: environment}, stored.put)
		split.Environment = map[string]string{"A": "inline"}
		loaded, err := LoadLaunch(split, stored.open)
		want := map[string]string{"A": "inline", "B": environment["B"]}
		unset := cmpopts.IgnoreMapEntries(func(_, value string) bool { return value == "" })
		if diff := cmp.Diff(want, loaded.Environment, unset); diff != "" || err != nil {
			t.Errorf("%v: %s", err, diff)
		}
	}
}

func TestSplitLaunchFailsIfAnyPartCannotBeStored(t *testing.T) {
	large, full := strings.Repeat("x", MinFileBytes), errors.New("full")
	for _, launch := range []record.Launch{{Command: large}, {Files: numbered(1, large)}, {Secrets: numbered(1, large)}} {
		_, err := SplitLaunch(launch, func(io.Reader) (record.Content, error) { return record.Content{}, full })
		if !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	}
}
