package queueconf

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var capacityKind = newKind(TypeString,
	func(value string) (string, error) {
		c, err := api.ParseCapacity(value)
		return c.ConfValue(), err
	},
	func(text string) (string, error) {
		c, err := api.ParseCapacity(text)
		return c.String(), classifyCapacityError(text, err)
	})

var maxCapacityKind = newKind(TypeString,
	func(value string) (string, error) {
		c, err := ParseMaximum(value)
		return cmp.Or(memoryAlone(c), c.ConfValue()), err
	},
	func(text string) (string, error) {
		c, err := ParseMaximum(text)
		return cmp.Or(memoryAlone(c), c.String()), classifyCapacityError(text, err)
	})

// memoryAlone spells a maximum that is a size of memory and all the vcores, and is "" for any other.
// It leaves the vcores out, since in legacy queue mode Hadoop reads no percentage in a size.
func memoryAlone(maximum api.Capacity) string {
	if maximum.Memory.Mode != api.Absolute || maximum.VCores != fullAmount {
		return ""
	}
	return "[memory=" + maximum.Memory.String() + "]"
}

// resourceVector is the form of a size, whatever its resources and units.
var resourceVector = regexp.MustCompile(`^\s*\[\s*[\w./-]+\s*=\s*[\w.%]+\s*(,\s*[\w./-]+\s*=\s*[\w.%]+\s*)*\]\s*$`)

// classifyCapacityError marks the failure to read a capacity that Hadoop may read, such as one of GPUs.
func classifyCapacityError(text string, err error) error {
	if err != nil && (errors.Is(err, errWeightAsMaximum) || isMinusOne(text) || resourceVector.MatchString(text)) {
		return inexpressibleError{err}
	}
	return err
}

// allocationKind is a size, typed like an absolute capacity and stored without the brackets.
var allocationKind = newKind(TypeString,
	func(value string) (string, error) {
		c, err := api.ParseCapacity(value)
		amounts := allocationAmounts(c, "memory-mb")
		if err != nil || c.Memory.Mode != api.Absolute || c.VCores.Mode != api.Absolute || amounts == "" {
			return "", fmt.Errorf("%q is not a size; write it as [memory=4096,vcores=4]", value)
		}
		return amounts, nil
	},
	func(text string) (string, error) {
		vector := "[" + strings.Trim(strings.TrimSpace(text), "[]") + "]"
		c, err := api.ParseCapacity(vector)
		return "[" + allocationAmounts(c, "memory") + "]", classifyCapacityError(vector, err)
	})

// allocationAmounts leaves out a resource that c leaves out, which is then inherited.
func allocationAmounts(c api.Capacity, memoryName string) string {
	var amounts []string
	if c.Memory.Value > 0 {
		amounts = append(amounts, memoryName+"="+c.Memory.String())
	}
	if c.VCores.Value > 0 {
		amounts = append(amounts, "vcores="+c.VCores.String())
	}
	return strings.Join(amounts, ",")
}
