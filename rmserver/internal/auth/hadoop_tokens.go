package auth

import (
	"crypto/hmac"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// The subject of a Hadoop token is one of these words, a space, and what it is for.
const (
	subjectMaster    = "master"    // an attempt's id
	subjectContainer = "container" // a container's id
	subjectStaging   = "staging"   // an application's id, a space and its user
)

// HadoopPassword returns the password of any identifier. SASL needs the password itself, not a
// hash of it, so it is derived. No bearer token can be made from it.
func (a *Authenticator) HadoopPassword(identifier []byte) []byte {
	return a.mac(append([]byte("hadoop token\x00"), identifier...))
}

func (a *Authenticator) hadoopToken(kind, service string, subject ...string) api.HadoopToken {
	identifier := hadooptoken.Identifier(strings.Join(subject, " "))
	return api.HadoopToken{Identifier: identifier, Password: a.HadoopPassword(identifier), Kind: kind, Service: service}
}

// MasterToken returns the token with which an attempt's ApplicationMaster calls the resource manager.
// It has no service: the ApplicationMaster fills in the addresses that it knows.
func (a *Authenticator) MasterToken(id api.AttemptID) api.HadoopToken {
	return a.hadoopToken(hadooptoken.KindMaster, "", subjectMaster, id.String())
}

// NodeToken returns the token with which an attempt's ApplicationMaster calls the node at an address.
// The node only relays to the server, so it gives the same rights as the [Authenticator.MasterToken].
func (a *Authenticator) NodeToken(id api.AttemptID, nodeAddress string) api.HadoopToken {
	return a.hadoopToken(hadooptoken.KindNode, nodeAddress, subjectMaster, id.String())
}

// ContainerToken returns the token that names a container when it is started. It authenticates nobody.
func (a *Authenticator) ContainerToken(id api.ContainerID, nodeAddress string) api.HadoopToken {
	return a.hadoopToken(hadooptoken.KindContainer, nodeAddress, subjectContainer, id.String())
}

// ContainerOfToken undoes [Authenticator.ContainerToken].
func (a *Authenticator) ContainerOfToken(token api.HadoopToken) (api.ContainerID, error) {
	word, id := a.provenSubject(token.Identifier, token.Password)
	if word != subjectContainer {
		return api.ContainerID{}, api.Errorf(api.CodeInvalid, "container_token",
			"this server has not issued it; send the token that came with the container")
	}
	return api.ParseContainerID(id)
}

// StagingTokens returns the tokens with which an application's containers reach its staged files.
func (a *Authenticator) StagingTokens(id api.AppID, user string) []api.HadoopToken {
	token := a.hadoopToken("", "", subjectStaging, id.String(), user)
	return hadooptoken.ForWebHDFS(token.Identifier, token.Password)
}

// AuthenticateHadoop identifies the holder of a Hadoop token, under simple authentication too.
func (a *Authenticator) AuthenticateHadoop(identifier, password []byte, address string) (*Caller, error) {
	switch word, rest := a.provenSubject(identifier, password); word {
	case subjectMaster:
		attempt, err := api.ParseAttemptID(rest)
		return &Caller{Attempt: attempt, Address: address, kind: Master}, err
	case subjectSubmitter:
		return a.submitter(rest, address), nil
	case subjectStaging:
		id, user, _ := strings.Cut(rest, " ")
		app, err := api.ParseAppID(id)
		return &Caller{Caller: api.Caller{User: user}, App: app, Address: address, kind: Staging}, err
	}
	return nil, UnknownHadoopToken()
}

// provenSubject splits the subject of a token that this server has issued. For any other it returns nothing.
func (a *Authenticator) provenSubject(identifier, password []byte) (word, rest string) {
	subject, ours := hadooptoken.Subject(identifier)
	if !ours || !hmac.Equal(password, a.HadoopPassword(identifier)) {
		return "", ""
	}
	word, rest, _ = strings.Cut(subject, " ")
	return word, rest
}

// UnknownHadoopToken is the refusal of a Hadoop client that has no token of this server's.
func UnknownHadoopToken() error {
	return unauthenticated("the Hadoop token is missing or wrong; run the client as rmserver hadoop-env -- COMMAND")
}
