package record

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// Credential lets a Hadoop client act as a user for a while. Its password is derived from its id, and is not stored.
type Credential struct {
	ID   string `json:"-"`
	User string `json:"user"`
	// Source names the token whose rights it has, in the terms of package auth.
	Source string `json:"source"`
	Expiry int64  `json:"expiry"`

	// Every application that is submitted with it gets these.
	Timeouts map[api.TimeoutType]Limit `json:"timeouts,omitempty"`
	GraceMs  *int64                    `json:"graceMs,omitempty"`
	// Those that have ClaimTag claim it after ClaimAfter, as by an [api.TagClaim].
	ClaimTag   string `json:"claimTag,omitempty"`
	ClaimAfter string `json:"claimAfter,omitempty"`
}
