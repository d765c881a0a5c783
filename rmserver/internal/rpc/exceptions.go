package rpc

import (
	"errors"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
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

// The refusals of a whole connection.
var (
	errStandby = ipc.Exceptionf(ipc.TryAgain, "this server is a standby; try the active one")
	errOff     = ipc.Exceptionf(ipc.AccessControlException,
		"Hadoop's RPC is off on this server; it has no TLS, so beyond loopback an operator must allow it with rmserver serve --hadoop-rpc")
	errUnencrypted = ipc.Exceptionf(ipc.AccessControlException,
		"this server takes only encrypted RPC; set hadoop.rpc.protection to privacy, as rmserver hadoop-env does")
	errTooSlow   = ipc.Exceptionf(ipc.TryAgain, "the client was silent for too long; repeat the call")
	errSpoolFull = ipc.Exceptionf(ipc.TryAgain,
		"the spool has no room for this call; repeat it, or have the operator free disk space or raise --spool-mb")
)

// classes are those of refusals whose handler names none. Any other code is a YarnException.
var classes = map[api.Code]string{
	api.CodeUnauthenticated: ipc.InvalidToken,
	api.CodeForbidden:       ipc.AccessControlException,
	api.CodeNotRegistered:   masterNotRegistered,
	api.CodeAttemptOver:     attemptNotFound,
	api.CodeUnavailable:     ipc.TryAgain,
	api.CodeRateLimited:     ipc.TryAgain,
	api.CodeTooEarly:        ipc.TryAgain,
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
// It returns nil for an error that is no refusal.
func toException(err error) *ipc.Exception {
	if exception, ok := errors.AsType[*ipc.Exception](err); ok {
		return exception
	}
	if errors.Is(err, flowcontrol.ErrSpoolFull) {
		return errSpoolFull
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
