package application

import (
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

// A provider that hashed otherwise would not adopt what its predecessor submitted.
func TestJobTagNeverChanges(t *testing.T) {
	m := Model{Name: tfutil.StringOrNull("report"), Command: tfutil.StringOrNull("true"), Tags: tfutil.SetOrNull([]string{"a", "B", "b"})}
	const want = "terraform-job:068b02855871b29211c55c65"
	if got := m.jobTag(); got != want {
		t.Errorf("the tag is %s, want %s", got, want)
	}
	m.Tags, m.Queue, m.Lifetime = tfutil.SetOrNull([]string{"A", "b"}), tfutil.StringOrNull("root.etl"), tfutil.DurationOf(time.Hour)
	if got := m.jobTag(); got != want {
		t.Errorf("the same job in another queue has the tag %s, want %s", got, want)
	}
}
