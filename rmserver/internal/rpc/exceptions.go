package rpc

import (
	"errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
)

// The classes of YARN's exceptions.
const (
	yarnExceptions = "org.apache.hadoop.yarn.exceptions."

	yarnException          = yarnExceptions + "YarnException"
	applicationNotFound    = yarnExceptions + "ApplicationNotFoundException"
	attemptNotFound        = yarnExceptions + "ApplicationAttemptNotFoundException"
	containerNotFound      = yarnExceptions + "ContainerNotFoundException"
	masterNotRegistered    = yarnExceptions + "ApplicationMasterNotRegisteredException"
	invalidMasterRequest   = yarnExceptions + "InvalidApplicationMasterRequestException"
	invalidResourceRequest = yarnExceptions + "InvalidResourceRequestException"
)

// classes are those of refusals whose handler names none. Any other code is a YarnException.
var classes = map[api.Code]string{
	api.CodeUnauthenticated: ipc.InvalidToken,
	api.CodeForbidden:       ipc.AccessControlException,
	api.CodeNotRegistered:   masterNotRegistered,
	api.CodeAttemptOver:     attemptNotFound,
	api.CodeUnavailable:     ipc.RetriableException,
	api.CodeRateLimited:     ipc.RetriableException,
	api.CodeTooEarly:        ipc.RetriableException,
}

// remedies follow the message of a refusal by the core, which names no flag.
var remedies = map[refusal.Subject]string{
	refusal.UnissuedID:   "get an id from getNewApplication",
	refusal.UnknownNode:  "yarn node -list -all lists them",
	refusal.StoredBudget: "an operator can raise --user-stored-mb of rmserver serve",
	refusal.RecordBudget: "an operator can raise --user-records-mb of rmserver serve",
	refusal.RunBudget:    "an operator can raise --user-runs-per-second of rmserver serve",
}

// withClass sends err as an exception of the class, if it is a refusal with the code. It returns any other error, and nil, as it is.
func withClass(err error, code api.Code, class string) error {
	if api.CodeOf(err) != code {
		return err
	}
	return errors.Join(&ipc.Exception{Class: class, Message: messageOf(err)}, err)
}

// toException returns the [ipc.Exception] in err's chain, or else the one for its code.
// It returns nil for the server's own fault.
func toException(err error) *ipc.Exception {
	if exception, ok := errors.AsType[*ipc.Exception](err); ok {
		return exception
	}
	code := api.CodeOf(err)
	if code == "" {
		return nil
	}
	class, ok := classes[code]
	if !ok {
		class = yarnException
	}
	return &ipc.Exception{Class: class, Message: messageOf(err)}
}

// messageOf words a refusal. It leaves out the name of REST's header for the token.
func messageOf(err error) string {
	if refused, ok := errors.AsType[*refusal.Error](err); ok && remedies[refused.Subject] != "" {
		return refused.Message + "; " + remedies[refused.Subject]
	}
	if refused, ok := errors.AsType[*api.Error](err); ok && refused.Field == "Authorization" {
		return refused.Message
	}
	return err.Error()
}
