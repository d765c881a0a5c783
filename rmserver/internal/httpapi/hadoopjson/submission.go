package hadoopjson

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// Submission is the body of POST /apps. It has the fields of Hadoop's that rmserver
// lacks, so that they are refused as unsupported and not as unknown.
type Submission struct {
	api.Submission
	// Launch hides that of the embedded submission.
	Launch struct {
		api.Launch
		ServiceData any `json:"service-data"`
		Credentials any `json:"credentials"`
		ACLs        any `json:"application-acls"`
	} `json:"am-container-spec"`

	AMNodeLabel             string `json:"am-container-node-label-expression"`
	UnmanagedAM             any    `json:"unmanaged-AM"`
	KeepContainers          any    `json:"keep-containers-across-application-attempts"`
	Reservation             any    `json:"reservation-id"`
	FailureValidityInterval any    `json:"attempt-failures-validity-interval"`

	// These make no difference here.
	CancelTokens   any `json:"cancel-tokens-when-complete"`
	LogAggregation any `json:"log-aggregation-context"`
	Blacklisting   any `json:"am-black-listing-requests"`
}

// Split returns a decoded body as the arguments of [service.Service.Submit].
func (s *Submission) Split() (*api.Submission, service.HadoopOptions) {
	s.Submission.Launch = s.Launch.Launch
	return &s.Submission, service.HadoopOptions{
		ServiceData:             isSet(s.Launch.ServiceData),
		Credentials:             isSet(s.Launch.Credentials),
		ApplicationACLs:         isSet(s.Launch.ACLs),
		UnmanagedAM:             isSet(s.UnmanagedAM),
		KeepContainers:          isSet(s.KeepContainers),
		Reservation:             isSet(s.Reservation),
		FailureValidityInterval: isSet(s.FailureValidityInterval),
		AMNodeLabel:             s.AMNodeLabel,
	}
}

// isSet reports whether a JSON value says more than its absence would.
func isSet(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, field := range v {
			if isSet(field) {
				return true
			}
		}
		return false
	case []any:
		return len(v) > 0
	case float64:
		return v > 0
	case bool:
		return v
	case string:
		return v != "" && v != "false"
	}
	return false
}
