package timeout

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func throughJSON[T any](t *testing.T, value *T) *T {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	back := new(T)
	if err := json.Unmarshal(text, back); err != nil {
		t.Fatal(err)
	}
	return back
}

func TestTypesAreThoseOfTheAPI(t *testing.T) {
	var names []api.TimeoutType
	for _, typ := range Types {
		names = append(names, typ.Name)
	}
	if want := api.TimeoutTypes(); !slices.Equal(names, want) {
		t.Errorf("the table has %v, want %v", names, want)
	}
}

func TestEveryTypeIsStoredSeparately(t *testing.T) {
	app, spec := &record.App{Submitted: 1000}, &record.Spec{}
	for i, typ := range Types {
		app.SetTimeoutMs(typ.Name, int64(i+1))
		spec.SetTimeout(typ.Name, record.Limit{TotalMs: int64(i + 1)})
	}
	app, spec = throughJSON(t, app), throughJSON(t, spec)
	for i, typ := range Types {
		want := int64(i + 1)
		if got := app.TimeoutMs(typ.Name); got != want {
			t.Errorf("an application's %s came back as %d, want %d", typ.Name, got, want)
		}
		if got, set := spec.Timeout(typ.Name); !set || got.TotalMs != want {
			t.Errorf("a submission's %s came back as %+v, want %d", typ.Name, got, want)
		}
	}
}
