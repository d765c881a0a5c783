package queueconf

import (
	"fmt"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const unlimited = "unlimited"

// lifetimeKind is stored in seconds, where 0 is unlimited and less is not set.
var lifetimeKind = newKind(TypeString, formatLifetime, parseLifetime)

func formatLifetime(value string) (string, error) {
	if isWord(value, unlimited) {
		return "0", nil
	}
	switch d, err := api.ParseDuration(value); {
	case err != nil:
		return "", err
	case d == 0:
		return "", fmt.Errorf("%q is zero; give a duration above zero", value)
	case d%time.Second != 0:
		return "", fmt.Errorf("%q is not a whole number of seconds, which a queue's lifetimes must be; round it", value)
	default:
		return strconv.FormatInt(int64(d/time.Second), 10), nil
	}
}

func parseLifetime(text string) (string, error) {
	switch seconds, err := parseInteger(text); {
	case err != nil:
		return "", err
	case seconds < 0:
		return "", errNotSet
	case seconds == 0:
		return unlimited, nil
	default:
		return spellDuration(seconds, time.Second)
	}
}

// millisKind is a duration of at least least, stored in milliseconds.
func millisKind(least time.Duration) kind {
	const most = 24 * 24 * time.Hour // its milliseconds fit Java's int
	return newKind(TypeString,
		func(value string) (string, error) {
			d, err := api.ParseDuration(value)
			if err == nil && (d < least || d > most) {
				err = fmt.Errorf("%q is out of range; give %s to %s", value, api.FormatDuration(least), api.FormatDuration(most))
			}
			return strconv.FormatInt(d.Milliseconds(), 10), err
		},
		func(text string) (string, error) {
			ms, err := parseInteger(text)
			if err != nil {
				return "", err
			}
			return spellDuration(ms, time.Millisecond)
		})
}

func spellDuration(n int64, unit time.Duration) (string, error) {
	if n < 0 || n > int64(api.MaxDuration/unit) {
		return "", inexpressibleError{fmt.Errorf("%d is out of range for a duration", n)}
	}
	return api.FormatDuration(time.Duration(n) * unit), nil
}
