package ipc

import "fmt"

// The classes of the exceptions that a client's IPC layer acts on.
const (
	// TryAgain makes a client repeat its call, on its next server if it knows several. Hadoop's own classes will
	// not do: a node's client gives up on StandbyException, and a client of several servers on a second RetriableException.
	TryAgain = "java.net.ConnectException"

	AccessControlException = "org.apache.hadoop.security.AccessControlException"
	InvalidToken           = "org.apache.hadoop.security.token.SecretManager$InvalidToken" //nolint:gosec // a class

	// BadFrame fails a call at once. A client of several servers would repeat it after any other IOException than the two above.
	BadFrame = "java.lang.IllegalArgumentException"
)

// Exception is a refusal as a Java client gets it. The client makes an instance of the class, and acts on that.
type Exception struct { //nolint:errname // Hadoop's word
	Class, Message string
}

// Exceptionf returns an exception. The message should give the cause and the remedy.
func Exceptionf(class, format string, args ...any) *Exception {
	return &Exception{Class: class, Message: fmt.Sprintf(format, args...)}
}

func (e *Exception) Error() string { return e.Class + ": " + e.Message }

func malformed(what string, cause any) error {
	return Exceptionf(BadFrame, "%s is malformed (%v); use a client of Hadoop 3", what, cause)
}
