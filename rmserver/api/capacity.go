package api

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// CapacityMode says how an [Amount] is measured.
type CapacityMode int

// The modes of an amount.
const (
	Percent  CapacityMode = iota // of the parent
	Weight                       // against the siblings' weights
	Absolute                     // megabytes or vcores
)

// Amount is a queue's capacity in one resource.
type Amount struct {
	Mode  CapacityMode
	Value float64
}

// Capacity is a queue's guarantee or maximum. Equal capacities compare equal
// however they were spelled. The zero value is 0%.
type Capacity struct {
	Memory, VCores Amount
}

var amountPattern = regexp.MustCompile(`^` + number + `\s*([A-Za-z%]*)$`)

// memoryUnits converts Hadoop's units to its megabyte, which is Mi.
var memoryUnits = map[string]float64{"": 1, "Mi": 1, "Gi": 1 << 10, "Ti": 1 << 20}

// ParseCapacity reads 40 or 40% (a percentage), 3w (a weight), or a vector such
// as [memory=4096,vcores=4] or [memory=50%,vcores=2w]. In a vector a bare number
// is absolute, and a resource that is left out is an absolute 0.
func ParseCapacity(s string) (Capacity, error) {
	c, err := parseCapacity(strings.TrimSpace(s))
	if err != nil {
		return Capacity{}, fmt.Errorf(`%q is not a capacity: %w; write it as 40%%, 3w or [memory=4096,vcores=4]`, s, err)
	}
	return c, nil
}

func parseCapacity(s string) (Capacity, error) {
	inner, isVector := strings.CutPrefix(s, "[")
	if !isVector {
		a, err := parseAmount(s, nil)
		return Capacity{a, a}, err
	}
	inner, closed := strings.CutSuffix(inner, "]")
	if !closed {
		return Capacity{}, fmt.Errorf("the closing bracket is missing")
	}
	c := Capacity{Amount{Mode: Absolute}, Amount{Mode: Absolute}}
	seen := map[*Amount]bool{}
	for part := range strings.SplitSeq(inner, ",") {
		name, value, _ := strings.Cut(part, "=")
		target, units := &c.Memory, memoryUnits
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "memory", "memory-mb":
		case "vcores":
			target, units = &c.VCores, map[string]float64{"": 1}
		default:
			return c, fmt.Errorf("%q is neither memory nor vcores", strings.TrimSpace(name))
		}
		if seen[target] {
			return c, fmt.Errorf("%s is given twice", strings.TrimSpace(name))
		}
		seen[target] = true
		amount, err := parseAmount(strings.TrimSpace(value), units)
		if err != nil {
			return c, err
		}
		*target = amount
	}
	return c, nil
}

// parseAmount reads a bare number as a percentage unless there are absolute units.
func parseAmount(s string, absolute map[string]float64) (Amount, error) {
	match := amountPattern.FindStringSubmatch(s)
	if match == nil {
		return Amount{}, fmt.Errorf("%q is not a number of 0 or more", s)
	}
	value, _ := strconv.ParseFloat(match[1], 64) // too large reads as +Inf, which is refused below
	unit := match[2]
	switch scale, isAbsolute := absolute[unit]; {
	case isAbsolute:
		value *= scale
		if value > 1<<50 || value != float64(int64(value)) {
			return Amount{}, fmt.Errorf("%s is not a whole number in range", s)
		}
		return Amount{Absolute, value}, nil
	case unit == "" || unit == "%":
		if value > 100 {
			return Amount{}, fmt.Errorf("a percentage is at most 100")
		}
		return Amount{Percent, value}, nil
	case unit == "w" || unit == "W":
		if value > 10000 {
			return Amount{}, fmt.Errorf("a weight is at most 10000")
		}
		return Amount{Weight, value}, nil
	}
	return Amount{}, fmt.Errorf("the unit %q is unknown", unit)
}

func (a Amount) String() string {
	return strconv.FormatFloat(a.Value, 'f', -1, 64) + [...]string{Percent: "%", Weight: "w", Absolute: ""}[a.Mode]
}

// String writes c as people read it: 40%, 3w or [memory=4096,vcores=4].
func (c Capacity) String() string {
	if c.Memory == c.VCores && c.Memory.Mode != Absolute {
		return c.Memory.String()
	}
	return fmt.Sprintf("[memory=%s,vcores=%s]", c.Memory, c.VCores)
}

// ConfValue writes c as Hadoop reads it, which is a percentage without its sign.
func (c Capacity) ConfValue() string { return strings.TrimSuffix(c.String(), "%") }
