package tfutil

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Unlimited is the duration that stands for no limit.
const Unlimited = "unlimited"

type (
	// DurationType is a string that holds a length of time above zero, or [Unlimited].
	// An attribute that must have an end adds the validator [ValidateFinite].
	DurationType = parsedStringType[time.Duration, durationSyntax]
	// Duration is a value of [DurationType]. Its method Parsed returns 0 if it is unlimited, null or unknown.
	Duration = parsedString[time.Duration, durationSyntax]
)

type durationSyntax struct{}

func (durationSyntax) name() string { return "duration" }

func (durationSyntax) parse(s string) (time.Duration, error) { return ParseLimit(s) }

// DurationOf formats d. 0 or less is unlimited.
func DurationOf(d time.Duration) Duration {
	if d <= 0 {
		return Duration{StringValue: basetypes.NewStringValue(Unlimited)}
	}
	return Duration{StringValue: basetypes.NewStringValue(api.FormatDuration(d))}
}

// ParseLimit reads a duration, and [Unlimited] as 0.
func ParseLimit(s string) (time.Duration, error) {
	if IsUnlimited(s) {
		return 0, nil
	}
	d, err := api.ParseDuration(s)
	if err == nil && d == 0 {
		return 0, fmt.Errorf("%q is zero; give a duration above zero", s)
	}
	return d, err
}

// IsUnlimited reports whether s spells [Unlimited].
func IsUnlimited(s string) bool { return strings.EqualFold(strings.TrimSpace(s), Unlimited) }

// ValidateFinite refuses [Unlimited].
func ValidateFinite(s string) error {
	if IsUnlimited(s) {
		return errors.New("this duration cannot be unlimited; give one such as 90s, 1h30m or 2d")
	}
	return nil
}

// SameDuration reports whether a and b spell the same [Duration].
func SameDuration(a, b string) bool { return sameMeaning(durationSyntax{}, a, b) }

// WithOptionalTimeout is [context.WithTimeout], with 0 for no limit.
func WithOptionalTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
}
