package api

import "strings"

// EnvToken holds the token with which a container submits, if its application has SubmitsApplications.
const EnvToken = "YARN_TOKEN"

const childTagPrefix = "child-of:"

// ChildTag returns the tag that rmserver gives every application that parent submits.
func ChildTag(parent AppID) string { return childTagPrefix + parent.String() }

// IsChildTag reports whether a tag is the [ChildTag] of any application. No submission may have one.
func IsChildTag(tag string) bool {
	parent, found := strings.CutPrefix(strings.ToLower(tag), childTagPrefix)
	_, err := ParseAppID(parent)
	return found && err == nil
}
