package ipc

// Magic starts every connection. The version, a class of service and the kind of authentication follow, in a byte each.
const Magic = "hrpc"

// The values of the bytes after [Magic].
const (
	Version  = 9
	WithSASL = 0xDF
)

// The ids that stand in the place of a call's.
const (
	noCallID      int32 = -1
	ContextCallID int32 = -3
	PingCallID    int32 = -4
	SASLCallID    int32 = -33
)

// RequestHeader starts each frame from a client.
type RequestHeader struct {
	CallID     int32  `pb:"3,zigzag"`
	ClientID   []byte `pb:"4"`
	RetryCount *int32 `pb:"5,zigzag"`
}

// MethodHeader comes between the [RequestHeader] of a call and its request.
type MethodHeader struct {
	Method   string `pb:"1,name=methodName"`
	Protocol string `pb:"2,name=declaringClassProtocolName"`
	Version  uint64 `pb:"3,name=clientProtocolVersion"`
}

// ResponseHeader starts each frame from the server. The response follows if the call succeeded.
type ResponseHeader struct {
	CallID     uint32     `pb:"1"`
	Status     Status     `pb:"2"`
	Version    uint32     `pb:"3,name=serverIpcVersionNum"`
	Class      *string    `pb:"4,name=exceptionClassName"`
	Message    *string    `pb:"5,name=errorMsg"`
	Code       *ErrorCode `pb:"6,name=errorDetail"`
	ClientID   []byte     `pb:"7"`
	RetryCount *int32     `pb:"8,zigzag"`
}

// Status says how a call ended.
type Status int32

// The statuses of calls.
const (
	StatusSuccess Status = 0
	StatusError   Status = 1
	StatusFatal   Status = 2 // for all calls of the connection, which is then closed
)

// ErrorCode is the kind of a failure. Clients warn if it is missing, but act on the class.
type ErrorCode int32

const (
	errorApplication ErrorCode = 1
	fatalUnknown     ErrorCode = 10
)

// SASLMessage follows a header with [SASLCallID].
type SASLMessage struct {
	State SASLState  `pb:"2"`
	Token []byte     `pb:"3"`
	Auths []SASLAuth `pb:"4"`
}

// SASLState is the step that a [SASLMessage] takes.
type SASLState int32

// The steps of an authentication, and the state of each encrypted message after it.
const (
	SASLSuccess   SASLState = 0
	SASLNegotiate SASLState = 1
	SASLInitiate  SASLState = 2
	SASLWrap      SASLState = 5
)

// SASLAuth is a way to authenticate, which the server offers or the client chooses.
type SASLAuth struct {
	Method    string `pb:"1"`
	Mechanism string `pb:"2"`
	Protocol  string `pb:"3"`
	ServerID  string `pb:"4"`
	Challenge []byte `pb:"5"`
}
