package queue

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// keyValues holds scheduler keys and their values. A queue's keys are named
// without prefix and path, and global keys in full.
type keyValues map[string]string

// toKeys checks the value of an attribute and returns the keys that store it, without those whose value is unknown.
func toKeys(ctx context.Context, a *queueconf.Attribute, v attr.Value) (keyValues, error) {
	entries := tfutil.Attributes{"": v}
	if m, ok := v.(types.Map); ok {
		entries = m.Elements()
	}
	keys := keyValues{}
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		if a.IsMap() {
			if err := a.CheckEntry(entry); err != nil {
				return nil, err
			}
		}
		value := entries[entry]
		if value.IsNull() || !tfutil.IsFullyKnown(ctx, value) {
			continue
		}
		switch text, err := a.Format(terraformTypes[a.Type()].toGo(value)); {
		case err != nil && a.IsMap():
			return nil, fmt.Errorf("for %q: %w", entry, err)
		case err != nil:
			return nil, err
		case text != "":
			keys[a.KeyOf(entry)] = text
		}
	}
	return keys, nil
}

// fromKeys returns the value of an attribute. What it cannot express counts as absent.
func fromKeys(ctx context.Context, a *queueconf.Attribute, keys keyValues) attr.Value {
	t := terraformTypes[a.Type()]
	entries := tfutil.Attributes{}
	for key, text := range keys {
		if entry, ok := a.Match(key); ok {
			if value, _ := a.Parse(text); value != nil {
				entries[entry] = t.fromGo(value)
			}
		}
	}
	switch {
	case a.IsMap() && len(entries) == 0:
		return types.MapNull(t.typ)
	case a.IsMap():
		return types.MapValueMust(t.typ, entries)
	case len(entries) == 0:
		return tfutil.NullOf(ctx, t.typ)
	}
	return entries[""]
}

// storedAlike reports whether two values of an attribute are known and give the same keys.
func storedAlike(ctx context.Context, a *queueconf.Attribute, x, y attr.Value) bool {
	keysX, errX := toKeys(ctx, a, x)
	keysY, errY := toKeys(ctx, a, y)
	return errX == nil && errY == nil && maps.Equal(keysX, keysY) && tfutil.IsFullyKnown(ctx, x) && tfutil.IsFullyKnown(ctx, y)
}

// canExpress reports whether an attribute can stand for a stored value. Only
// properties can hold one that it cannot, such as a Java class for a policy.
func canExpress(a *queueconf.Attribute, text string) bool {
	_, err := a.Parse(text)
	return err == nil
}

// sameProperty reports whether two values of a key mean the same. Only an ACL,
// which is a list of users, a space and a list of groups, has several spellings.
func sameProperty(key, a, b string) bool {
	if !strings.HasPrefix(key, "acl_") || a == "" || b == "" {
		return a == b
	}
	sorted := func(text string) string {
		acl := api.ParseACL(text)
		slices.Sort(acl.Users)
		slices.Sort(acl.Groups)
		return acl.String()
	}
	return sorted(a) == sorted(b)
}
