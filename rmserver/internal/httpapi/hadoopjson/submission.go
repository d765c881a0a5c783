package hadoopjson

import (
	"bytes"
	"encoding/json"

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
		ServiceData presence `json:"service-data"`
		Credentials presence `json:"credentials"`
		ACLs        presence `json:"application-acls"`
	} `json:"am-container-spec"`

	AMNodeLabel             string   `json:"am-container-node-label-expression"`
	UnmanagedAM             presence `json:"unmanaged-AM"`
	KeepContainers          presence `json:"keep-containers-across-application-attempts"`
	Reservation             presence `json:"reservation-id"`
	FailureValidityInterval presence `json:"attempt-failures-validity-interval"`

	// These make no difference here.
	CancelTokens   json.RawMessage `json:"cancel-tokens-when-complete"`
	LogAggregation json.RawMessage `json:"log-aggregation-context"`
	Blacklisting   json.RawMessage `json:"am-black-listing-requests"`
}

// Split returns a decoded body as the arguments of [service.Service.Submit].
func (s *Submission) Split() (*api.Submission, service.HadoopOptions) {
	s.Submission.Launch = s.Launch.Launch
	return &s.Submission, service.HadoopOptions{
		ServiceData:             bool(s.Launch.ServiceData),
		Credentials:             bool(s.Launch.Credentials),
		ApplicationACLs:         bool(s.Launch.ACLs),
		UnmanagedAM:             bool(s.UnmanagedAM),
		KeepContainers:          bool(s.KeepContainers),
		Reservation:             bool(s.Reservation),
		FailureValidityInterval: bool(s.FailureValidityInterval),
		AMNodeLabel:             s.AMNodeLabel,
	}
}

// presence is whether a JSON value says more than its absence would. It keeps
// nothing of the value, which as an interface could take sixty times the memory of its text.
type presence bool

func (p *presence) UnmarshalJSON(data []byte) error {
	set, err := nextIsSet(json.NewDecoder(bytes.NewReader(data)))
	*p = presence(set)
	return err
}

// nextIsSet reads the next value, or only as much of it as shows that it is set.
func nextIsSet(d *json.Decoder) (bool, error) {
	token, err := d.Token()
	switch v := token.(type) {
	case json.Delim:
		for d.More() {
			if v == '[' {
				return true, nil
			}
			if _, err := d.Token(); err != nil { // the field's name
				return false, err
			}
			if set, err := nextIsSet(d); set || err != nil {
				return set, err
			}
		}
		_, err = d.Token() // the closing bracket
	case float64:
		return v > 0, nil
	case bool:
		return v, nil
	case string:
		return v != "" && v != "false", nil
	}
	return false, err
}
