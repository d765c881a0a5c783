package auth

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A user's Hadoop credential holds no rights. It names the token that asked for it, its source,
// and whoever presents it is authenticated as that token's holder would be.

// subjectCredential is followed by a credential's id.
const subjectCredential = "credential"

// A source is one of these words, a space, and what identifies the token.
const (
	sourceToken     = "token"     // its hash
	sourceServer    = "server"    // a digest of the server's token, or of none under simple authentication
	sourceContainer = "container" // the id of a [Submitter]
)

// Source names the token that authenticated a user. It authenticates nobody, so it can be stored.
func (a *Authenticator) Source(caller *Caller) string {
	switch caller.kind {
	case Impersonator:
		return sourceServer + " " + a.serverTokenDigest()
	case Submitter:
		return sourceContainer + " " + caller.Container.String()
	default:
		return sourceToken + " " + caller.tokenHash
	}
}

func (a *Authenticator) serverTokenDigest() string {
	return a.Sign([]byte("server token\x00" + a.cfg.ServerToken))
}

// CredentialID returns the id of the credential that a caller knows by a name. No other caller
// can get the same id, and so the same password, even after the credential has ended.
func (a *Authenticator) CredentialID(caller *Caller, name string) string {
	const length = 32
	return a.Sign([]byte(strings.Join([]string{subjectCredential, a.Source(caller), caller.User, name}, "\x00")))[:length]
}

// CredentialToken returns the identifier and the password of a credential.
func (a *Authenticator) CredentialToken(id string) api.HadoopToken {
	return a.hadoopToken("", "", subjectCredential, id)
}

// CredentialOfToken undoes [Authenticator.CredentialToken]. It reports false for any other token.
func (a *Authenticator) CredentialOfToken(identifier, password []byte) (id string, ok bool) {
	word, id := a.provenSubject(identifier, password)
	return id, word == subjectCredential
}

// AuthenticateCredential identifies the holder of a credential that is valid, unless its source has ended.
func (a *Authenticator) AuthenticateCredential(id, source, user, address string) (*Caller, error) {
	caller, err := a.sourceHolder(source, user)
	if err != nil {
		return nil, err
	}
	caller.User, caller.Address, caller.credential = user, address, id
	return caller, nil
}

func (a *Authenticator) sourceHolder(source, user string) (*Caller, error) {
	switch word, rest, _ := strings.Cut(source, " "); {
	case word == sourceToken:
		return a.holderOfHash(rest)
	case word == sourceContainer:
		return a.submitter(rest+" "+user, ""), nil
	case word == sourceServer && rest == a.serverTokenDigest():
		return a.impersonator(), nil
	}
	return nil, unauthenticated("the server's token has changed since the Hadoop credential was made; " + newCredentialRemedy)
}

const newCredentialRemedy = "run the client again, as rmserver hadoop-env -- COMMAND"

// EndedCredential is the refusal of a credential that this server has issued, and that is not valid any more.
func EndedCredential() error {
	return unauthenticated("the Hadoop credential has expired or was cancelled; " + newCredentialRemedy)
}

// Credential returns the id of the Hadoop credential that the caller presented, or "".
func (c *Caller) Credential() string { return c.credential }
