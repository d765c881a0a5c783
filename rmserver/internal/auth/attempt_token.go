package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// AttemptToken returns the token of an attempt's ApplicationMaster. It is derived, not
// stored. It becomes useless when the attempt ends, because every operation then refuses it.
func (a *Authenticator) AttemptToken(id api.AttemptID) string { return a.Sign([]byte(id.String())) }

// AuthenticateMaster identifies the ApplicationMaster of an attempt. It needs the
// attempt's token under simple authentication too.
func (a *Authenticator) AuthenticateMaster(id api.AttemptID, creds Credentials) (*Caller, error) {
	if !sameSecret(creds.Token, a.AttemptToken(id)) {
		return nil, unauthenticated("this request takes the token of attempt %v, which its ApplicationMaster finds in %s",
			id, api.EnvAttemptToken)
	}
	return &Caller{Attempt: id, Address: creds.Address, kind: Master}, nil
}

// Sign returns a digest of data that nobody can compute without the signing key.
func (a *Authenticator) Sign(data []byte) string { return hex.EncodeToString(a.mac(data)) }

func (a *Authenticator) mac(data []byte) []byte {
	mac := hmac.New(sha256.New, a.signingKey)
	mac.Write(data)
	return mac.Sum(nil)
}
