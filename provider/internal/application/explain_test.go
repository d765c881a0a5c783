package application

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestErrorShowsAdviceOnceWithOrWithoutRemedies(t *testing.T) {
	const advice = "Add a node."
	textOnly := api.Diagnosis{Reason: api.ReasonClusterFull, Message: "It is full.", Remedy: advice}
	withRemedies := textOnly
	withRemedies.Remedies = []api.Remedy{{Kind: api.RemedyAddNode, Text: advice}}
	for _, d := range []api.Diagnosis{textOnly, withRemedies} {
		if text := describeDiagnosis(d); strings.Count(text, advice) != 1 {
			t.Errorf("with %d remedies, the error says:\n%s", len(d.Remedies), text)
		}
	}
}
