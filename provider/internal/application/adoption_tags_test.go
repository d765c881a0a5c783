package application

import (
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

// A provider that hashed otherwise would not adopt what its predecessor submitted.
func TestJobTagNeverChanges(t *testing.T) {
	m := resourceModel{launchModel: launchModel{
		Name: tfutil.StringOrNull("report"), Command: tfutil.StringOrNull("true"), Tags: tfutil.SetOrNull([]string{"a", "B", "b"}),
	}}
	const want = "terraform-job:068b02855871b29211c55c65"
	if got := m.jobTag(); got != want {
		t.Errorf("the tag is %s, want %s", got, want)
	}
	m.Tags, m.Queue, m.Lifetime = tfutil.SetOrNull([]string{"A", "b"}), tfutil.StringOrNull("root.etl"), tfutil.DurationOf(time.Hour)
	if got := m.jobTag(); got != want {
		t.Errorf("the same job in another queue has the tag %s, want %s", got, want)
	}
}

func TestLaterAttributeEntersTheJobTagOnlyWhenItIsUsed(t *testing.T) {
	m := resourceModel{launchModel: launchModel{Name: tfutil.StringOrNull("report"), Command: tfutil.StringOrNull("true")}}
	tagWith := func(later any) string {
		meanings := map[string]any{"later": later}
		for _, a := range launchAttributes {
			meanings[a.name] = a.meaning(&m)
		}
		return jobTagOf(meanings)
	}
	for _, unused := range []any{nil, 0, "", false, map[string]string{}, []string{}, (*int64)(nil)} {
		if tagWith(unused) != m.jobTag() {
			t.Errorf("the meaning %#v changes the tag", unused)
		}
	}
	if one, two := tagWith(1), tagWith(2); one == m.jobTag() || one == two {
		t.Errorf("the meanings 0, 1 and 2 give the tags %s, %s and %s, want three", m.jobTag(), one, two)
	}
}
