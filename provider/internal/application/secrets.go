package application

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
)

// configuredSecrets reads secret_environment_wo, which no plan or state has.
// The values stay out of the model, so that no path can store them.
func configuredSecrets(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) map[string]string {
	var secrets types.Map
	diags.Append(config.GetAttribute(ctx, path.Root(SecretsAttribute), &secrets)...)
	return tfutil.MapEntries(secrets)
}

// redactor keeps an application's secrets out of the output that an error quotes.
type redactor struct {
	secrets map[string]string
	// secretsUnknown means that an earlier apply submitted the application with secrets.
	// They may have been rotated since, so its stderr is not safe to quote at all.
	secretsUnknown bool
}

const (
	redacted = "(secret)"
	// A line of a secret is hidden by itself from this length. Shorter ones are mostly punctuation.
	shortestSecretLine = 8
)

// longest is how far before a piece of text a secret that reaches into it can begin.
func (c redactor) longest() int {
	n := 0
	for _, secret := range c.secrets {
		n = max(n, len(secret))
	}
	return n
}

// redact returns text[from:] without the secrets, also those that overlap or begin before from.
func (c redactor) redact(text string, from int) string {
	hidden := make([]bool, len(text))
	for _, secret := range c.secrets {
		markOccurrences(hidden, text, strings.TrimSpace(secret))
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			if len(line) >= shortestSecretLine {
				markOccurrences(hidden, text, line)
			}
		}
	}
	var b strings.Builder
	for i := from; i < len(text); i++ {
		switch {
		case !hidden[i]:
			b.WriteByte(text[i])
		case i == from || !hidden[i-1]:
			b.WriteString(redacted)
		}
	}
	return b.String()
}

func markOccurrences(marks []bool, text, part string) {
	for start, marked := 0, 0; part != ""; start++ {
		i := strings.Index(text[start:], part)
		if i < 0 {
			return
		}
		start += i
		for marked = max(marked, start); marked < start+len(part); marked++ {
			marks[marked] = true
		}
	}
}
