package httpapi

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

func TestRefusalsByTheCoreGetRESTWords(t *testing.T) {
	refuse := func(subject refusal.Subject) *refusal.Error { return refusal.Errorf(api.CodeInvalid, subject, "no") }
	tooManyVCores := refuse(refusal.AskSize).At(2)
	tooManyVCores.Resource = resource.VCores
	unknownQueue := api.Errorf(api.CodeInvalid, "queue", "no")
	for want, err := range map[string]error{
		"no":                              refuse(refusal.None),
		"queue: no":                       unknownQueue,
		"resource.memory: no":             refuse(refusal.Size),
		"app-node-label-expression: no":   refuse(refusal.NodeLabel),
		"timeouts: no":                    refuse(refusal.Lifetime),
		"asks[0]: no":                     refuse(refusal.Ask),
		"asks[2].resource.vCores: no":     tooManyVCores,
		"launches[1].containerId: no":     refuse(refusal.Launch).At(1),
		"remove-queue: no":                refuse(refusal.RemovedQueue),
		"cron: no":                        refuse(refusal.Cron),
		"timeZone: no":                    refuse(refusal.TimeZone),
		"application.queue: no":           &refusal.ScheduledAppError{Err: unknownQueue},
		"application.resource.memory: no": &refusal.ScheduledAppError{Err: refuse(refusal.Size)},

		"identity: no; choose another --name, or wait until that node is declared lost": refuse(refusal.NodeIdentity),
		"nodeId: no; GET /ws/v1/cluster/nodes lists them":                               refuse(refusal.UnknownNode),
	} {
		if got := inRESTWords(err); got.Error() != want || api.CodeOf(got) != api.CodeInvalid {
			t.Errorf("%q became %s %q, want %q", err, api.CodeOf(got), got, want)
		}
	}
}
