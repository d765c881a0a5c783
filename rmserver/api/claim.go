package api

import "slices"

// TagClaim makes a submission conditional, so that of several callers who have looked for an
// application with a tag, only one goes on to submit. The others get [CodeTagClaimed].
// It needs [FeatureTagClaims].
//
// List the applications with the tag first, and get the submission's id afterwards.
type TagClaim struct {
	// Tag is one of the submission's tags.
	Tag string `json:"tag"`
	// After is the newest application with the tag that the caller has seen, or empty for none.
	// The submission is refused if its user has a newer one, whether live or in the history.
	After string `json:"after,omitempty"`
}

// Check refuses the claim if holder, which has the tag, is newer than After.
func (c TagClaim) Check(holder AppID) error {
	after, _ := ParseAppID(c.After) // zero if it is empty
	if holder.Compare(after) <= 0 {
		return nil
	}
	return Errorf(CodeTagClaimed, "claim", "%v has the tag %s; use that application, or claim the tag after it under a new id", holder, c.Tag)
}

// validateAlone checks a claim whose submission is yet to come.
func (c TagClaim) validateAlone() error {
	if err := ValidateTag(c.Tag); err != nil {
		return invalid("claim.tag", "%v", err)
	}
	if _, err := ParseAppID(c.After); err != nil && c.After != "" {
		return invalid("claim.after", "%v", err)
	}
	return nil
}

func (c TagClaim) validate(id AppID, tags []string) error {
	if !slices.Contains(tags, c.Tag) {
		return invalid("claim.tag", "%q is not among the application-tags; add it there", c.Tag)
	}
	if c.After == "" {
		return nil
	}
	after, err := ParseAppID(c.After)
	if err != nil {
		return invalid("claim.after", "%v", err)
	}
	// Otherwise a second claim after the same application would not find this one.
	if id.Compare(after) <= 0 {
		return invalid("claim.after", "%v is not older than %v; submit under a new id", after, id)
	}
	return nil
}
