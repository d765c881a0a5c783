package auth

import (
	"encoding/base64"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// A container that may submit has a token for REST and one for Hadoop's RPC. Both are derived, not stored,
// and both name the container and its user. They become useless when the container ends.

const (
	// submitterPrefix starts the token for REST. The subject and its signature follow, with a dot between.
	submitterPrefix = "container."
	// subjectSubmitter is followed by a container's id, a space and its user.
	subjectSubmitter = "submitter"
)

// SubmitterToken returns the bearer token with which a container submits as its user.
func (a *Authenticator) SubmitterToken(id api.ContainerID, user string) string {
	signed := submitterPrefix + base64.RawURLEncoding.EncodeToString([]byte(id.String()+" "+user))
	return signed + "." + a.Sign([]byte(signed))
}

// SubmitterHadoopToken is [Authenticator.SubmitterToken] for RPC and staging. The node fills in its service.
func (a *Authenticator) SubmitterHadoopToken(id api.ContainerID, user string) api.HadoopToken {
	return a.hadoopToken(hadooptoken.KindClient, "", subjectSubmitter, id.String(), user)
}

// submitterTokenHolder undoes [Authenticator.SubmitterToken]. It returns nil for any other secret.
func (a *Authenticator) submitterTokenHolder(secret string) *Caller {
	rest, ok := strings.CutPrefix(secret, submitterPrefix)
	encoded, signature, _ := strings.Cut(rest, ".")
	if !ok || !sameSecret(signature, a.Sign([]byte(submitterPrefix+encoded))) {
		return nil
	}
	subject, _ := base64.RawURLEncoding.DecodeString(encoded) // it is signed
	return a.submitter(string(subject), "")
}

// submitter returns the caller for a proven subject.
func (a *Authenticator) submitter(subject, address string) *Caller {
	text, user, _ := strings.Cut(subject, " ")
	id, _ := api.ParseContainerID(text)
	return &Caller{Caller: api.Caller{Auth: a.cfg.Mode(), User: user}, Container: id, Address: address, kind: Submitter}
}
