package queue

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// settingKind converts between an attribute and the text that the server stores.
type settingKind struct {
	typ       attr.Type
	attribute func(doc string) schema.Attribute
	// write checks a known value. Equal values give equal text, and "" stores nothing.
	write func(attr.Value) (string, error)
	// read returns null for text that means the same as an absent key.
	read func(string) (attr.Value, error)
}

// textKind is a string attribute. Its read returns "" for null.
func textKind(write, read func(string) (string, error)) settingKind {
	return settingKind{
		typ: types.StringType,
		attribute: func(doc string) schema.Attribute {
			return schema.StringAttribute{MarkdownDescription: doc, Optional: true}
		},
		write: func(v attr.Value) (string, error) { return write(tfutil.StringOf(v)) },
		read: func(stored string) (attr.Value, error) {
			text, err := read(strings.TrimSpace(stored))
			return tfutil.StringOrNull(text), err
		},
	}
}

var boolKind = settingKind{
	typ: types.BoolType,
	attribute: func(doc string) schema.Attribute {
		return schema.BoolAttribute{MarkdownDescription: doc, Optional: true}
	},
	write: func(v attr.Value) (string, error) { return v.String(), nil },
	read: func(stored string) (attr.Value, error) {
		b, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(stored)))
		return types.BoolValue(b), err
	},
}

// wholeKind is a whole number from least up to the largest that Hadoop reads.
func wholeKind(least int64) settingKind {
	return settingKind{
		typ: types.Int64Type,
		attribute: func(doc string) schema.Attribute {
			return schema.Int64Attribute{MarkdownDescription: doc, Optional: true}
		},
		write: func(v attr.Value) (string, error) {
			whole, _ := v.(types.Int64)
			n := whole.ValueInt64()
			if n < least || n > math.MaxInt32 {
				return "", fmt.Errorf("%d is out of range; give %d to %d", n, least, math.MaxInt32)
			}
			return strconv.FormatInt(n, 10), nil
		},
		read: func(stored string) (attr.Value, error) {
			n, err := strconv.ParseInt(strings.TrimSpace(stored), 10, 64)
			if n == -1 && least > -1 { // Hadoop's way to write "not set"
				return types.Int64Null(), nil
			}
			return types.Int64Value(n), err
		},
	}
}

// numberKind is a number that valid accepts. want says which those are.
func numberKind(want string, valid func(float64) bool) settingKind {
	return settingKind{
		typ: types.Float64Type,
		attribute: func(doc string) schema.Attribute {
			return schema.Float64Attribute{MarkdownDescription: doc, Optional: true}
		},
		write: func(v attr.Value) (string, error) {
			number, _ := v.(types.Float64)
			text := formatNumber(number.ValueFloat64())
			if !valid(number.ValueFloat64()) {
				return "", fmt.Errorf("%s is out of range; give %s", text, want)
			}
			return text, nil
		},
		read: func(stored string) (attr.Value, error) {
			f, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
			if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
				return nil, fmt.Errorf("%q is not a number", stored)
			}
			return types.Float64Value(f), nil
		},
	}
}

func formatNumber(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

var (
	fractionKind   = numberKind("a fraction from 0 to 1, such as 0.1 for 10%", upTo(1))
	percentKind    = numberKind("a percentage from 0 to 100", upTo(100))
	factorKind     = numberKind("a factor from 0 to 1000000", upTo(1e6))
	userFactorKind = numberKind("a factor from 0 to 1000000, or -1 for no limit", func(f float64) bool { return f == -1 || upTo(1e6)(f) })
)

func upTo(most float64) func(float64) bool {
	return func(f float64) bool { return f >= 0 && f <= most }
}

// choiceKind is one of a few words, each mapped to the text that stores it.
func choiceKind(stored map[string]string) settingKind {
	refuse := func(s string) error {
		return fmt.Errorf("%q is not one of the choices; give %s", s, strings.Join(slices.Sorted(maps.Keys(stored)), " or "))
	}
	return textKind(
		func(word string) (string, error) {
			if text, ok := stored[word]; ok {
				return text, nil
			}
			return "", refuse(word)
		},
		func(text string) (string, error) {
			for word := range stored {
				if strings.EqualFold(stored[word], text) {
					return word, nil
				}
			}
			return "", refuse(text)
		})
}

// wordKind is one of a few words that are stored as they are.
func wordKind(words ...string) settingKind {
	stored := map[string]string{}
	for _, word := range words {
		stored[word] = word
	}
	return choiceKind(stored)
}

var (
	capacityKind    = shareKind(api.ParseCapacity)
	maxCapacityKind = shareKind(parseMaxCapacity)
)

func shareKind(parse func(string) (api.Capacity, error)) settingKind {
	return textKind(
		func(s string) (string, error) {
			c, err := parse(s)
			return c.ConfValue(), err
		},
		func(stored string) (string, error) {
			c, err := parse(stored)
			return c.String(), err
		})
}

var wholeCapacity = api.Capacity{Memory: api.Amount{Mode: api.Percent, Value: 100}, VCores: api.Amount{Mode: api.Percent, Value: 100}}

// parseMaxCapacity reads a maximum, where -1 and a resource that is left out are 100%.
func parseMaxCapacity(s string) (api.Capacity, error) {
	if f, _ := strconv.ParseFloat(s, 64); f == -1 {
		return wholeCapacity, nil
	}
	c, err := api.ParseCapacity(s)
	if c.Memory.Mode == api.Weight || c.VCores.Mode == api.Weight {
		return c, fmt.Errorf("%q has a weight, which cannot be a maximum; write it as 80%% or [memory=4096,vcores=4]", s)
	}
	if vector := strings.ToLower(s); strings.Contains(vector, "[") {
		if !strings.Contains(vector, "memory") {
			c.Memory = wholeCapacity.Memory
		}
		if !strings.Contains(vector, "vcores") {
			c.VCores = wholeCapacity.VCores
		}
	}
	return c, err
}

// lifetimeKind is stored in seconds, where 0 is unlimited and less is not set.
var lifetimeKind = textKind(
	func(s string) (string, error) {
		d, err := tfutil.ParseLimit(s)
		if err == nil && d%time.Second != 0 {
			err = fmt.Errorf("%q is not a whole number of seconds, which a queue's lifetimes must be; round it", s)
		}
		return strconv.FormatInt(int64(d/time.Second), 10), err
	},
	func(stored string) (string, error) {
		seconds, err := strconv.ParseInt(stored, 10, 64)
		switch {
		case err != nil || seconds < 0:
			return "", err
		case seconds == 0:
			return tfutil.Unlimited, nil
		}
		return readDuration(seconds, time.Second)
	})

// millisKind is a duration of at least least, stored in milliseconds.
func millisKind(least time.Duration) settingKind {
	const most = 24 * 24 * time.Hour // its milliseconds fit Java's int
	return textKind(
		func(s string) (string, error) {
			d, err := api.ParseDuration(s)
			if err == nil && (d < least || d > most) {
				err = fmt.Errorf("%q is out of range; give %s to %s", s, api.FormatDuration(least), api.FormatDuration(most))
			}
			return strconv.FormatInt(d.Milliseconds(), 10), err
		},
		func(stored string) (string, error) {
			ms, err := strconv.ParseInt(stored, 10, 64)
			if err != nil {
				return "", err
			}
			return readDuration(ms, time.Millisecond)
		})
}

func readDuration(n int64, unit time.Duration) (string, error) {
	if n < 0 || n > int64(api.MaxDuration/unit) {
		return "", fmt.Errorf("%d is out of range for a duration", n)
	}
	return api.FormatDuration(time.Duration(n) * unit), nil
}

// allocationKind is a size, typed like an absolute capacity and stored without the brackets.
var allocationKind = textKind(
	func(s string) (string, error) {
		c, err := api.ParseCapacity(s)
		amounts := allocationAmounts(c, "memory-mb")
		if err != nil || c.Memory.Mode != api.Absolute || c.VCores.Mode != api.Absolute || amounts == "" {
			return "", fmt.Errorf("%q is not a size; write it as [memory=4096,vcores=4]", s)
		}
		return amounts, nil
	},
	func(stored string) (string, error) {
		c, err := api.ParseCapacity("[" + strings.Trim(stored, "[]") + "]")
		return "[" + allocationAmounts(c, "memory") + "]", err
	})

// allocationAmounts leaves out a resource that c leaves out, which is then inherited.
func allocationAmounts(c api.Capacity, memory string) string {
	var amounts []string
	if c.Memory.Value > 0 {
		amounts = append(amounts, memory+"="+c.Memory.String())
	}
	if c.VCores.Value > 0 {
		amounts = append(amounts, "vcores="+c.VCores.String())
	}
	return strings.Join(amounts, ",")
}

// noLabels stores an empty label or list of them, since empty text would delete the key.
const noLabels = " "

// defaultPartition is Hadoop's name for the unlabelled nodes. It is read in the
// place of "", which Terraform would write as null when it generates a configuration.
const defaultPartition = "<DEFAULT_PARTITION>"

var labelKind = textKind(
	func(label string) (string, error) {
		if label == "" || label == defaultPartition {
			return noLabels, nil
		}
		return label, api.ValidateLabel(label)
	},
	func(stored string) (string, error) { return cmp.Or(stored, defaultPartition), nil })

var labelSetKind = settingKind{
	typ: types.SetType{ElemType: types.StringType},
	attribute: func(doc string) schema.Attribute {
		return schema.SetAttribute{MarkdownDescription: doc, Optional: true, ElementType: types.StringType}
	},
	write: func(v attr.Value) (string, error) {
		set, _ := v.(types.Set)
		var labels []string
		for _, element := range set.Elements() {
			label := tfutil.StringOf(element)
			if err := validateNamedLabel(label); err != nil && label != "*" {
				return "", err
			}
			labels = append(labels, label)
		}
		if len(labels) == 0 {
			return noLabels, nil
		}
		slices.Sort(labels)
		return strings.Join(labels, ","), nil
	},
	read: func(stored string) (attr.Value, error) {
		var labels []attr.Value
		for _, label := range slices.Compact(slices.Sorted(slices.Values(splitList(stored)))) {
			labels = append(labels, types.StringValue(label))
		}
		return types.SetValueMust(types.StringType, labels), nil
	},
}

// splitList reads a stored list, which commas separate.
func splitList(stored string) []string {
	var items []string
	for item := range strings.SplitSeq(stored, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

func validateNamedLabel(label string) error {
	if label == "" {
		return errors.New("a label is empty; leave it out, since unlabelled nodes need no name")
	}
	return api.ValidateLabel(label)
}

// validatePrincipal checks the name of a user or group, which becomes part of a key or list.
func validatePrincipal(name string) error {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == ',' || r == ':' }) {
		return fmt.Errorf("%q cannot name a user or group here; give a name without spaces, commas or colons", name)
	}
	return nil
}
