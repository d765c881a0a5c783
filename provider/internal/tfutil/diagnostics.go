package tfutil

import (
	"errors"
	"net/http"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// APIError reports a failed request. The summary says what could not be done.
func APIError(summary string, err error) diag.Diagnostic {
	return APIErrorAt(path.Empty(), summary, err)
}

// APIErrors is [APIError] for a function that returns all its diagnostics.
func APIErrors(summary string, err error) diag.Diagnostics {
	return diag.Diagnostics{APIError(summary, err)}
}

// APIErrorAt is [APIError] for a request that one attribute is behind.
func APIErrorAt(at path.Path, summary string, err error) diag.Diagnostic {
	detail := Sentence(err.Error())
	switch api.CodeOf(err) {
	case api.CodeUnauthenticated:
		at = path.Empty()
		if e, _ := errors.AsType[*api.Error](err); e.Exception != "" { // from rmserver; for any other server the client has added the remedy
			detail += "\n\nSet token or token_file in the provider block, or YARN_TOKEN or YARN_TOKEN_FILE in the environment."
		}
	case api.CodeNoRoute:
		at = path.Empty()
		detail += "\n\nCheck that the provider's endpoints name a resource manager, and behind a gateway its base_path."
	default: // the server's message has the remedy
	}
	return ErrorAt(at, summary, detail)
}

// ErrorAt is an error of an attribute, or of the whole block for [path.Empty].
func ErrorAt(at path.Path, summary, detail string) diag.Diagnostic {
	if at.Equal(path.Empty()) {
		return diag.NewErrorDiagnostic(summary, detail)
	}
	return diag.NewAttributeErrorDiagnostic(at, summary, detail)
}

// Sentence turns the text of a Go error into prose. A first word that may be a
// key or an id keeps its case.
func Sentence(text string) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	first, _, _ := strings.Cut(text, " ")
	isName := first == "rmserver" || first == api.RootQueue
	if !isName && !strings.ContainsFunc(first, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLower(r) }) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if !strings.HasSuffix(text, ".") {
		text += "."
	}
	return text
}

// WithoutField removes the API's name of the faulty field, for a diagnostic that points at the attribute instead.
func WithoutField(err error) error {
	if e, ok := errors.AsType[*api.Error](err); ok {
		bare := *e
		bare.Field = ""
		return &bare
	}
	return err
}

// IsRefusal reports whether the server answered that it did not do what was asked.
func IsRefusal(err error) bool {
	e, ok := errors.AsType[*api.Error](err)
	return ok && (e.Status < http.StatusInternalServerError || e.Code == api.CodeNoSpace)
}

// InvalidValue reports that a check has refused an attribute's value.
func InvalidValue(at path.Path, err error) diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(at, "Invalid value for "+at.String(), Sentence(err.Error()))
}
