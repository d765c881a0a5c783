package queue

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

func isACLKey(key string) bool { return key == queueconf.KeySubmitACL || key == queueconf.KeyAdminACL }

// aclView is the ACLs of the queues once a resource's settings are stored.
type aclView struct {
	stored  storedConf
	planned desiredConf
	// rootAdminIsOpen says that everyone administers a root that has no ACL for it, as on Hadoop.
	rootAdminIsOpen bool
}

func (v aclView) acl(queue, key string) string {
	if own := v.planned.sections[queue]; own.owns(key) {
		return own.keys[key]
	}
	return v.stored.keys[queue][key]
}

func (v aclView) isOpen(queue, key string) bool {
	text := v.acl(queue, key)
	if text == "" && queue == api.RootQueue {
		return key == queueconf.KeySubmitACL || v.rootAdminIsOpen
	}
	return api.ParseACL(text).Everyone
}

// openACL is an ACL that admits everyone, and so cancels those below it.
type openACL struct{ queue, key string }

// openACLs returns the ACLs of a queue and its ancestors that make its ACL under key pointless. A grant
// on a queue holds for all below it, and whoever may administer a queue may also submit to it.
func (v aclView) openACLs(queue, key string) (found []openACL) {
	for at := queue; at != queueconf.Global; at = queueconf.Parent(at) {
		for _, grant := range slices.Compact([]string{key, queueconf.KeyAdminACL}) {
			if v.isOpen(at, grant) {
				found = append(found, openACL{at, grant})
			}
		}
	}
	return found
}

// isCancelled reports whether a key is a planned ACL that an open one makes pointless.
func (v aclView) isCancelled(queue, key string) bool {
	return isACLKey(key) && v.planned.sections[queue].keys[key] != "" && !v.isOpen(queue, key) && len(v.openACLs(queue, key)) > 0
}

// warnings names the planned ACLs that keep nobody out.
func (v aclView) warnings() (diags diag.Diagnostics) {
	var cancelled, causes []string
	for _, queue := range slices.Sorted(maps.Keys(v.planned.sections)) {
		for _, key := range []string{queueconf.KeySubmitACL, queueconf.KeyAdminACL} {
			if !v.isCancelled(queue, key) {
				continue
			}
			cancelled = append(cancelled, queueSettings.attributeOf(key).Name+" of "+queue)
			for _, o := range v.openACLs(queue, key) {
				cause := queueSettings.attributeOf(o.key).Name + " of " + o.queue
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
