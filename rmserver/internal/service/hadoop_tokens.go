package service

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
)

// HadoopPassword returns what the holder of a Hadoop token must prove that it knows. A front
// end checks the proof with it, and never sends it.
func (s *Service) HadoopPassword(identifier []byte) []byte { return s.auth.HadoopPassword(identifier) }

// AuthenticateHadoop identifies the holder of a Hadoop token: a user, an ApplicationMaster,
// or a container that reaches its application's staged files.
func (s *Service) AuthenticateHadoop(identifier, password []byte, address string) (*auth.Caller, error) {
	id, isCredential := s.auth.CredentialOfToken(identifier, password)
	if !isCredential {
		return s.auth.AuthenticateHadoop(identifier, password, address)
	}
	credential, err := s.validCredential(id)
	if err != nil {
		return nil, err
	}
	return s.auth.AuthenticateCredential(id, credential.Source, credential.User, address)
}

// NodeToken returns the token with which an ApplicationMaster calls the node at an address.
func (s *Service) NodeToken(master *auth.Caller, nodeAddress string) api.HadoopToken {
	return s.auth.NodeToken(master.Attempt, nodeAddress)
}

// ContainerToken returns the token that names a container when it is started. It gives no right.
func (s *Service) ContainerToken(id api.ContainerID, nodeAddress string) api.HadoopToken {
	return s.auth.ContainerToken(id, nodeAddress)
}

// ContainerOfToken undoes [Service.ContainerToken]. The container may be another attempt's.
func (s *Service) ContainerOfToken(token api.HadoopToken) (api.ContainerID, error) {
	return s.auth.ContainerOfToken(token)
}

// hadoopTokens returns the tokens that the server adds to a container's token file.
func (s *Service) hadoopTokens(order *cluster.Order) []api.HadoopToken {
	tokens := s.auth.StagingTokens(order.ID.Attempt.App, order.User)
	if order.Master {
		tokens = append(tokens, s.auth.MasterToken(order.ID.Attempt))
	}
	return tokens
}

// withoutOurTokens returns a launch's token file without the tokens of any rmserver. Frameworks copy
// all that they hold into a launch: the user's into the ApplicationMaster's, and that one's into its workers'.
func withoutOurTokens(tokenFile []byte) ([]byte, error) {
	file, err := hadooptoken.ParseFile(tokenFile)
	if err != nil {
		return nil, invalid("tokens", "%v; send what Credentials.writeTokenStorageToStream writes", err)
	}
	file.RemoveOurs()
	if len(file.Tokens)+len(file.Secrets) == 0 {
		return nil, nil
	}
	return file.Bytes(), nil
}

// checkStagingToken refuses the token of an application that has ended, and so has no container.
func (s *Service) checkStagingToken(caller *auth.Caller) error {
	var live bool
	s.manager.Read(func(c *cluster.Cluster, _ int64) { _, _, live = c.Owner(caller.App) })
	if !live {
		return api.Errorf(api.CodeUnauthenticated, "Authorization", "the token is that of %v, which has ended", caller.App)
	}
	return nil
}
