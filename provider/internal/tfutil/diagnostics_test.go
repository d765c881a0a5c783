package tfutil

import (
	"errors"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// What is not a refusal may have taken effect, and leaves a tainted resource in the state.
func TestLackOfSpaceIsARefusalThoughItsStatusIsAServerError(t *testing.T) {
	for err, want := range map[error]bool{
		&api.Error{Status: 507, Code: api.CodeNoSpace}:     true,
		&api.Error{Status: 409, Code: api.CodeQueueFull}:   true,
		&api.Error{Status: 503, Code: api.CodeUnavailable}: false,
		&api.Error{Status: 507, Code: api.CodeInternal}:    false,
		errors.New("connection reset"):                     false,
	} {
		if got := IsRefusal(err); got != want {
			t.Errorf("%#v: got %v", err, got)
		}
	}
}

func TestSentenceKeepsTheCaseOfNames(t *testing.T) {
	for text, want := range map[string]string{
		"the queue is full":  "The queue is full.",
		"root has no leaf":   "root has no leaf.",
		"root.etl is full":   "root.etl is full.",
		"rmserver has none.": "rmserver has none.",
	} {
		if got := Sentence(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
