package api

import (
	"cmp"
	"regexp"
	"time"
)

// How long a [HadoopCredential] lasts after each request for it.
const (
	// DefaultCredentialValidity outlasts the 15 minutes for which Hadoop's clients wait for a server that is down.
	DefaultCredentialValidity = 20 * time.Minute
	MaxCredentialValidity     = 24 * time.Hour
)

// HadoopCredentialRequest asks for a [HadoopCredential], or renews one. rmserver only.
type HadoopCredentialRequest struct {
	// ValidSeconds is how long it lasts unless it is renewed. 0 means [DefaultCredentialValidity].
	ValidSeconds int64 `json:"validSeconds,omitempty"`
	// Every application that is submitted with the credential gets these, in place of its own.
	Timeouts     TimeoutSettings `json:"timeouts,omitzero"`
	GraceSeconds *float64        `json:"graceSeconds,omitempty"`
	// Claim is made by each of them that has its tag.
	Claim *TagClaim `json:"claim,omitempty"`
}

// Validity returns how long the credential lasts unless it is renewed.
func (r HadoopCredentialRequest) Validity() time.Duration {
	return cmp.Or(time.Duration(r.ValidSeconds)*time.Second, DefaultCredentialValidity)
}

// Validate checks all that can be checked without a server.
func (r HadoopCredentialRequest) Validate() error {
	if limit := int64(MaxCredentialValidity.Seconds()); r.ValidSeconds < 0 || r.ValidSeconds > limit {
		return invalid("validSeconds", "%d is out of range; give 1 to %d, and renew the credential to keep it longer", r.ValidSeconds, limit)
	}
	if r.Claim != nil {
		if err := r.Claim.validateAlone(); err != nil {
			return err
		}
	}
	return cmp.Or(r.Timeouts.validate(), ValidateGrace(r.GraceSeconds))
}

// HadoopCredential gives a Hadoop client the rights of the caller who asked for it, over RPC and WebHDFS
// but not over REST. It ends when it expires or is cancelled, and with that caller's token. rmserver only.
type HadoopCredential struct {
	// Identifier and Password make a [HadoopToken]. A renewal changes neither.
	Identifier []byte `json:"identifier"`
	Password   []byte `json:"password"`
	User       string `json:"user"`
	ExpiryTime int64  `json:"expiryTime"`
	// Protection is what the client must set as hadoop.rpc.protection.
	Protection RPCProtection `json:"protection"`
}

var credentialName = regexp.MustCompile(`^[0-9A-Za-z_-]{1,64}$`)

// ValidateCredentialName checks the name by which a caller renews and cancels a [HadoopCredential].
func ValidateCredentialName(name string) error {
	if !credentialName.MatchString(name) {
		return invalid("credential", "%.70q cannot name a credential; use 1 to 64 letters, digits, hyphens and underscores", name)
	}
	return nil
}
