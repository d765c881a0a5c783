package hadoop

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// rejection is the refusal that rmserver would have given at once.
func rejection(app appReport) error {
	says := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(app.Diagnostics, part) })
	}
	text := strings.TrimSuffix(withoutExceptionNames(&api.Error{Message: app.Diagnostics}).Message, ".")
	switch {
	case says("unknown queue", "non-leaf queue", "ambiguous queue"):
		return noSuchLeaf(app.Queue)
	case says("is STOPPED", "is DRAINING"):
		return stoppedLeaf(app.Queue)
	case says("already has", "application limit"):
		return api.Errorf(api.CodeQueueFull, "queue", "%s; wait for an application to end, or raise maximum-applications", text)
	case says("cannot submit", "permission"):
		return api.Errorf(api.CodeForbidden, "queue", "%s; ask to be added to the queue's acl_submit_applications", text)
	}
	return api.Errorf(api.CodeInvalid, "", "Hadoop rejected the application: %s", text)
}

// withoutExceptionNames drops the names of exceptions from a refusal, and names its field if it can.
func withoutExceptionNames(e *api.Error) *api.Error {
	plain := *e
	for {
		class, rest, found := strings.Cut(plain.Message, "Exception: ")
		if !found || strings.Contains(class, " ") {
			break
		}
		plain.Message = rest
	}
	switch lower := strings.ToLower(plain.Message); {
	case strings.Contains(lower, "applicationtags"):
		plain.Field = "application-tags"
		plain.Message += " A plain command takes one and an adoption key two; drop some, or raise yarn.resourcemanager.application.max-tags"
	case strings.Contains(lower, "length of a tag"):
		plain.Field = "application-tags"
		plain.Message += "; shorten it, or raise yarn.resourcemanager.application.max-tag.length"
	case strings.Contains(lower, "label"):
		plain.Field = "app-node-label-expression"
	}
	return &plain
}
