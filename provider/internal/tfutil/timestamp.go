package tfutil

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

type (
	// TimestampType is a string that holds a point in time, in RFC 3339 or Hadoop's form.
	TimestampType = parsedStringType[time.Time, timestampSyntax]
	// Timestamp is a value of [TimestampType]. Its method Parsed returns the zero time if it is null or unknown.
	Timestamp = parsedString[time.Time, timestampSyntax]
)

type timestampSyntax struct{}

func (timestampSyntax) name() string { return "timestamp" }

// parse converts to UTC, so that == ignores the time zone.
func (timestampSyntax) parse(s string) (time.Time, error) {
	t, err := api.ParseInstant(s)
	return t.UTC(), err
}

// TimestampOfMillis formats a server's milliseconds since the Unix epoch in RFC 3339, which
// Terraform's time functions read, in UTC. 0 means "not yet" and gives null.
func TimestampOfMillis(ms int64) Timestamp {
	if ms <= 0 {
		return Timestamp{}
	}
	return Timestamp{StringValue: basetypes.NewStringValue(time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z"))}
}

// UnknownTimestamp returns a [Timestamp] that is known only after the apply.
func UnknownTimestamp() Timestamp { return Timestamp{StringValue: basetypes.NewStringUnknown()} }

// SameTimestamp reports whether a and b spell the same [Timestamp].
func SameTimestamp(a, b string) bool { return sameMeaning(timestampSyntax{}, a, b) }
