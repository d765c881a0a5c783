package queue

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	keySubmitACL = "acl_submit_applications"
	keyAdminACL  = "acl_administer_queue"
)

// everyone is the user that stands for all of them.
const everyone = "*"

var aclType = types.ObjectType{AttrTypes: map[string]attr.Type{
	"users": types.SetType{ElemType: types.StringType}, "groups": types.SetType{ElemType: types.StringType},
}}

var aclKind = settingKind{
	typ: aclType,
	attribute: func(doc string) schema.Attribute {
		names := func(doc string) schema.Attribute {
			return schema.SetAttribute{MarkdownDescription: doc, Optional: true, ElementType: types.StringType}
		}
		return schema.SingleNestedAttribute{MarkdownDescription: doc, Optional: true, Attributes: map[string]schema.Attribute{
			"users":  names("The names of users, or `[\"*\"]` for everyone."),
			"groups": names("The names of groups, whose members are admitted."),
		}}
	},
	write: func(v attr.Value) (string, error) {
		names := func(attribute string) []string {
			set, _ := tfutil.AttributesOf(v)[attribute].(types.Set)
			return tfutil.SetMembers(set)
		}
		acl := api.ACL{Users: names("users"), Groups: names("groups")}
		if slices.Equal(acl.Users, []string{everyone}) && len(acl.Groups) == 0 {
			acl = api.ACL{Everyone: true}
		}
		if slices.Contains(acl.Users, everyone) || slices.Contains(acl.Groups, everyone) {
			return "", fmt.Errorf("%q admits everyone only as the one name in users; remove it, or all others", everyone)
		}
		return acl.String(), acl.Validate()
	},
	read: func(stored string) (attr.Value, error) {
		acl := api.ParseACL(stored)
		err := acl.Validate()
		switch {
		case stored == "":
			return types.ObjectNull(aclType.AttrTypes), nil
		case acl.Everyone:
			acl.Users = []string{everyone}
		}
		return types.ObjectValueMust(aclType.AttrTypes, tfutil.Attributes{"users": tfutil.SetOrNull(acl.Users), "groups": tfutil.SetOrNull(acl.Groups)}), err
	},
}

func isACLKey(key string) bool { return key == keySubmitACL || key == keyAdminACL }

// aclView is the ACLs of the queues once a resource's layout is stored.
type aclView struct {
	stored  storedConf
	planned layout
	// openAdmin says that everyone administers a root that has no ACL for it, as on Hadoop.
	openAdmin bool
}

func (v aclView) acl(queue, key string) string {
	if own := v.planned.sections[queue]; own.owns(key) {
		return own.keys[key]
	}
	return v.stored.keys[queue][key]
}

func (v aclView) isOpen(queue, key string) bool {
	text := v.acl(queue, key)
	return api.ParseACL(text).Everyone || (text == "" && queue == api.RootQueue && (key == keySubmitACL || v.openAdmin))
}

// opening is an ACL that admits everyone, and so cancels those below it.
type opening struct{ queue, key string }

// openings returns what cancels one ACL of a queue. A grant holds for all below
// it, and whoever may administer a queue may also submit to it.
func (v aclView) openings(queue, key string) (found []opening) {
	for at := queue; at != globalScope; at = parentOf(at) {
		for _, grant := range slices.Compact([]string{key, keyAdminACL}) {
			if v.isOpen(at, grant) {
				found = append(found, opening{at, grant})
			}
		}
	}
	return found
}

// warnings names the planned ACLs that keep nobody out.
func (v aclView) warnings() (diags diag.Diagnostics) {
	var cancelled, causes []string
	for _, queue := range slices.Sorted(maps.Keys(v.planned.sections)) {
		for _, key := range []string{keySubmitACL, keyAdminACL} {
			openings := v.openings(queue, key)
			if v.planned.sections[queue].keys[key] == "" || v.isOpen(queue, key) || len(openings) == 0 {
				continue
			}
			cancelled = append(cancelled, queueSettings.row(key).name+" of "+queue)
			for _, o := range openings {
				cause := queueSettings.row(o.key).name + " of " + o.queue
				if v.acl(o.queue, o.key) == "" {
					cause += ", which is not set"
				}
				causes = append(causes, cause)
			}
		}
	}
	if len(cancelled) > 0 {
		slices.Sort(causes)
		diags.AddWarning("An open ACL cancels another", fmt.Sprintf("These keep nobody out:\n%s\n\n"+
			"A grant on a queue holds for all below it, an administrator may also submit, and these admit everyone:\n%s\n\n"+
			"Narrow them, to {} for nobody. Those of root go in parent_settings of yarn_queue_tree.",
			bulleted(cancelled), bulleted(slices.Compact(causes))))
	}
	return diags
}
