package queue

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const keyMappings = api.ConfPrefix + "queue-mappings"

// mappingSettings are global keys that a root tree owns, because they must
// change in the same request as the queues that they name.
var mappingSettings = &settingTable{rows: []setting{
	{name: "mappings", key: keyMappings, kind: mappingsKind,
		doc: "Rules that choose a queue for an application that names none. The first that matches wins. Only for a tree under `root`."},
	{name: "mappings_override", key: keyMappings + "-override.enable", kind: boolKind,
		doc: "Applies `mappings` also to an application that names a queue. Defaults to false. Only for a tree under `root`."},
}}

// mappingRule sends the applications of a user or of a group to a queue.
type mappingRule struct{ user, group, queue string }

// String writes the rule as the server stores it.
func (r mappingRule) String() string {
	if r.group != "" {
		return "g:" + r.group + ":" + r.queue
	}
	return "u:" + r.user + ":" + r.queue
}

func (r mappingRule) validate() error {
	if (r.user == "") == (r.group == "") {
		return errors.New("give either user or group")
	}
	if err := validatePrincipal(r.user + r.group); err != nil {
		return err
	}
	if r.queue == "" {
		return errors.New("give the queue that the rule sends applications to")
	}
	if validatePrincipal(r.queue) != nil {
		return fmt.Errorf("%q cannot name a queue; give a path such as root.etl or root.users.%%user", r.queue)
	}
	return nil
}

// fixedPart returns the queue that must exist for the rule to work, and whether
// that is the target itself rather than the parent of one named by a placeholder.
func (r mappingRule) fixedPart() (queue string, isTarget bool) {
	fixed, _, hasPlaceholder := strings.Cut(r.queue, "%")
	if hasPlaceholder {
		fixed, _ = api.SplitQueuePath(fixed)
	}
	return fixed, !hasPlaceholder
}

// matches reports whether the rule's fixed part is the queue at the given path, in full or by name.
func (r mappingRule) matches(queue string) bool {
	fixed, _ := r.fixedPart()
	_, name := api.SplitQueuePath(queue)
	return fixed == queue || fixed == name
}

// parseMappings returns the rules that it can read, and an error if there are others.
func parseMappings(stored string) (rules []mappingRule, err error) {
	for _, text := range splitList(stored) {
		switch parts := strings.Split(strings.ReplaceAll(text, " ", ""), ":"); {
		case len(parts) == 3 && parts[0] == "u":
			rules = append(rules, mappingRule{user: parts[1], queue: parts[2]})
		case len(parts) == 3 && parts[0] == "g":
			rules = append(rules, mappingRule{group: parts[1], queue: parts[2]})
		default:
			err = fmt.Errorf("%q is not a rule for one user or group", text)
		}
	}
	return rules, err
}

var mappingType = types.ObjectType{AttrTypes: map[string]attr.Type{
	"user": types.StringType, "group": types.StringType, "queue": types.StringType,
}}

var mappingsKind = settingKind{
	typ: types.ListType{ElemType: mappingType},
	attribute: func(doc string) schema.Attribute {
		return schema.ListNestedAttribute{MarkdownDescription: doc, Optional: true, NestedObject: schema.NestedAttributeObject{
			Attributes: map[string]schema.Attribute{
				"user":  schema.StringAttribute{Optional: true, MarkdownDescription: "The user that the rule is for, or `%user` for everyone. Give this or `group`."},
				"group": schema.StringAttribute{Optional: true, MarkdownDescription: "The group whose members the rule is for."},
				// Not Required, or the framework would refuse a rule that is unknown as a whole.
				"queue": schema.StringAttribute{Optional: true, MarkdownDescription: "Must be given: a leaf of the tree, by path or unique name. " +
					"`%user` stands for the user's name, as in `root.users.%user`."},
			},
		}}
	},
	write: func(v attr.Value) (string, error) {
		list, _ := v.(types.List)
		var texts []string
		for i, element := range list.Elements() {
			values := tfutil.AttributesOf(element)
			rule := mappingRule{user: tfutil.StringOf(values["user"]), group: tfutil.StringOf(values["group"]), queue: tfutil.StringOf(values["queue"])}
			if err := rule.validate(); err != nil {
				return "", fmt.Errorf("in rule %d: %w", i+1, err)
			}
			texts = append(texts, rule.String())
		}
		return strings.Join(texts, ","), nil
	},
	read: func(stored string) (attr.Value, error) {
		rules, err := parseMappings(stored)
		elements := make([]attr.Value, len(rules))
		for i, r := range rules {
			elements[i] = types.ObjectValueMust(mappingType.AttrTypes, tfutil.Attributes{
				"user": tfutil.StringOrNull(r.user), "group": tfutil.StringOrNull(r.group), "queue": types.StringValue(r.queue),
			})
		}
		return types.ListValueMust(mappingType, elements), err
	},
}
