package queueconf

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// ValueType says which Go type holds an attribute's value.
type ValueType int

// The types of values.
const (
	TypeString    ValueType = iota // string
	TypeBool                       // bool
	TypeInteger                    // int64
	TypeNumber                     // float64
	TypeStringSet                  // []string, sorted
	TypeACL                        // [Principals]
	TypeMappings                   // [][MappingRule]
)

// A kind converts between an attribute's value and a key's text. Only format checks
// the range of a value: [Attribute.Parse] passes it whatever parse returns.
type kind struct {
	valueType ValueType
	format    func(value any) (string, error)
	parse     func(text string) (any, error)
}

// errNotSet is a parse function's answer to text that means the same as an absent key.
var errNotSet = errors.New("not set")

// newKind makes a kind of conversions of the Go type that valueType stands for.
func newKind[V any](valueType ValueType, format func(V) (string, error), parse func(string) (V, error)) kind {
	return kind{
		valueType: valueType,
		format:    func(value any) (string, error) { return format(value.(V)) },
		parse: func(text string) (any, error) {
			value, err := parse(text)
			if errors.Is(err, errNotSet) {
				return nil, nil
			}
			return value, err
		},
	}
}

var boolKind = newKind(TypeBool,
	func(on bool) (string, error) { return strconv.FormatBool(on), nil },
	func(text string) (bool, error) {
		on, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(text)))
		if err != nil {
			return false, fmt.Errorf("%q is not a switch; write true or false", text)
		}
		return on, nil
	})

// integerKind is a whole number from least up to the largest that Hadoop reads.
func integerKind(least int64) kind {
	return newKind(TypeInteger,
		func(n int64) (string, error) {
			if n < least || n > math.MaxInt32 {
				return "", fmt.Errorf("%d is out of range; give %d to %d", n, least, math.MaxInt32)
			}
			return strconv.FormatInt(n, 10), nil
		},
		func(text string) (int64, error) {
			n, err := parseInteger(text)
			if n == -1 && least > -1 {
				return 0, errNotSet
			}
			return n, err
		})
}

func parseInteger(text string) (int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number; write only digits, such as 10000", text)
	}
	return n, nil
}

var (
	fractionKind        = numberKind("a fraction from 0 to 1, such as 0.1 for 10%", 1)
	percentKind         = numberKind("a percentage from 0 to 100", 100)
	factorKind          = numberKind("a factor from 0 to 1000000", maxFactor)
	userLimitFactorKind = numberKind("a factor from 0 to 1000000, or -1 for no limit", maxFactor, -1)
)

// numberKind is a number from 0 to most, or one of the exceptions. want describes that to the user.
func numberKind(want string, most float64, exceptions ...float64) kind {
	return newKind(TypeNumber,
		func(n float64) (string, error) {
			text := formatNumber(n)
			if n >= 0 && n <= most || slices.Contains(exceptions, n) {
				return text, nil
			}
			return "", fmt.Errorf("%s is out of range; give %s", text, want)
		},
		parseNumber)
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func parseNumber(text string) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("%q is not a number; write it with a point and no sign or unit, such as 0.5", text)
	}
	return n, nil
}

// isMinusOne reports whether text is -1, Hadoop's way to say "none".
func isMinusOne(text string) bool {
	n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n == -1
}

// choices maps each word that an attribute takes to the text that stores it.
type choices map[string]string

var (
	states           = choices{string(api.QueueRunning): "RUNNING", string(api.QueueStopped): "STOPPED"}
	calculators      = choices{"dominant": dominantCalculator, "memory": memoryCalculator}
	orderingPolicies = choices{
		"fifo": "fifo", "fair": "fair", "utilization": "utilization", "priority-utilization": "priority-utilization",
	}

	stateKind          = newKind(TypeString, states.format, parseState)
	calculatorKind     = newKind(TypeString, calculators.format, calculators.parse)
	orderingPolicyKind = newKind(TypeString, orderingPolicies.format, orderingPolicies.parse)
)

func (c choices) format(word string) (string, error) {
	if text, ok := c[word]; ok {
		return text, nil
	}
	return "", c.unknown(word)
}

// parse takes any other text for a choice that only Hadoop has.
func (c choices) parse(text string) (string, error) {
	for word, stored := range c {
		if isWord(text, stored) {
			return word, nil
		}
	}
	return "", inexpressibleError{c.unknown(strings.TrimSpace(text))}
}

func (c choices) unknown(word string) error {
	return fmt.Errorf("%q is not one of the choices; give %s", word, strings.Join(slices.Sorted(maps.Keys(c)), " or "))
}

func parseState(text string) (string, error) {
	state, err := states.parse(text)
	if err != nil {
		return "", fmt.Errorf("%q is not a state; write RUNNING or STOPPED", text)
	}
	return state, nil
}
