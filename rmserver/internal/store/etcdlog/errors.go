package etcdlog

import (
	"errors"
	"fmt"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

// ErrNoSpace means that a write was refused for lack of space. In etcd it ends the term, and may have taken effect.
var ErrNoSpace = errors.New("the store is out of space")

const alarmRemedy = "as etcd's root, delete keys or raise --quota-backend-bytes, and then run etcdctl compact, defrag and alarm disarm"

// permanentError is an error that no retry can fix.
type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

func permanentErrorf(format string, args ...any) error {
	return permanentError{fmt.Errorf(format, args...)}
}

func isPermanent(err error) bool { return errors.As(err, new(permanentError)) }

func (l *Log) damagedError(format string, args ...any) error {
	return permanentErrorf("the store in %s is damaged: %s; it was left as it is, so restore a backup under another prefix",
		l.cfg.URL, fmt.Sprintf(format, args...))
}

// classify marks the refusals that need an operator as permanent, and adds the remedy.
func (l *Log) classify(err error) error {
	var remedy string
	switch known := rpctypes.Error(err); {
	case errors.Is(known, rpctypes.ErrNoSpace):
		return permanentErrorf("%w: %s refuses: %w; %s", ErrNoSpace, l.cfg.URL, err, alarmRemedy)
	case errors.Is(known, rpctypes.ErrAuthFailed), errors.Is(known, rpctypes.ErrUserEmpty):
		remedy = "check --etcd-user and --etcd-password-file"
	case errors.Is(known, rpctypes.ErrPermissionDenied):
		remedy = "give the user a role that may read and write the prefix " + l.prefix
	case errors.Is(known, rpctypes.ErrRequestTooLarge), errors.Is(known, rpctypes.ErrTooManyOps):
		remedy = "put its --max-request-bytes and --max-txn-ops back to their defaults"
	case errors.Is(known, rpctypes.ErrCorrupt):
		remedy = "repair etcd, or restore a backup into a new one"
	default:
		return err
	}
	return permanentErrorf("%s refuses: %w; %s", l.cfg.URL, err, remedy)
}
