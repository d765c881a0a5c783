package application

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The line ends of a heredoc or a file depend on who checked it out, so they are no part of what a job is.
// This file serves the attributes that have [attribute.text].

// respell applies f to the texts in a meaning, which is a string or a map of them.
func respell(meaning any, f func(string) string) any {
	entries, isMap := meaning.(map[string]string)
	if !isMap {
		return f(meaning.(string))
	}
	respelled := make(map[string]string, len(entries))
	for key, text := range entries {
		respelled[key] = f(text)
	}
	return respelled
}

// hashedSpellings are the forms in which a job's texts may have been hashed. New jobs get the first.
// Release 0.1.0 hashed them as they were checked out, which is as they are here or with the other line ends.
var hashedSpellings = []func(string) string{
	api.UnixText,
	func(text string) string { return text },
	strings.NewReplacer("\r\n", "\n").Replace,
	strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace,
}
