package api

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ACL is one of Hadoop's access control lists. The zero value admits nobody.
type ACL struct {
	// Everyone is written *. With it, Users and Groups are empty.
	Everyone      bool
	Users, Groups []string
}

// ParseACL reads "user1,user2 group1,group2" as Hadoop does, which refuses no text.
// The first space ends the users, so " etl" is a group, "etl" a user and " " nobody,
// and "ana, bruno" names the group bruno. A * in place of either list is everyone.
func ParseACL(text string) ACL {
	users, groups, _ := strings.Cut(text, " ")
	if trimACL(users) == "*" || trimACL(groups) == "*" {
		return ACL{Everyone: true}
	}
	return ACL{Users: splitACL(users), Groups: splitACL(groups)}
}

// trimACL trims the characters that Java's String.trim does.
func trimACL(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

func splitACL(list string) (names []string) {
	seen := map[string]bool{}
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		name = trimACL(name)
		if name != "" && !seen[name] {
			names = append(names, name)
			seen[name] = true
		}
	}
	return names
}

// String writes a for [ParseACL] and for Hadoop. It is never empty, since an empty
// value deletes its key: nobody is one space. The names must pass [ACL.Validate].
func (a ACL) String() string {
	switch {
	case a.Everyone:
		return "*"
	case len(a.Groups) == 0 && len(a.Users) > 0:
		return joinACL(a.Users)
	}
	return joinACL(a.Users) + " " + joinACL(a.Groups)
}

func joinACL(names []string) string {
	if list := strings.Join(names, ","); list != "*" {
		return list
	}
	return "*," // a name, and not everyone
}

// Allows reports whether a admits a user who is in the given groups.
func (a ACL) Allows(user string, groups []string) bool {
	return a.Everyone || slices.Contains(a.Users, user) ||
		slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(a.Groups, group) })
}

// Validate refuses a name that the syntax would turn into something else. The
// error's field is users or groups.
func (a ACL) Validate() error {
	for _, user := range a.Users {
		if !isACLName(user) || strings.ContainsFunc(user, unicode.IsSpace) {
			return invalid("users", "%.40q cannot name a user; give one name of up to %d bytes, without spaces or commas, other than *",
				user, maxACLNameBytes)
		}
	}
	for _, group := range a.Groups {
		if !isACLName(group) || group != strings.TrimSpace(group) {
			return invalid("groups", "%.40q cannot name a group; give one name of up to %d bytes, "+
				"without commas or space around it, other than *", group, maxACLNameBytes)
		}
	}
	return nil
}

const maxACLNameBytes = 255

func isACLName(name string) bool {
	return name != "" && name != "*" && len(name) <= maxACLNameBytes && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == ',' || unicode.IsControl(r) })
}
