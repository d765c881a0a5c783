package application

import "strings"

// redactor keeps an application's secrets out of the output that an error quotes.
type redactor struct {
	secrets map[string]string
	// secretsUnknown means that an earlier apply submitted the application with secrets.
	// They may have been rotated since, so its stderr is not safe to quote at all.
	secretsUnknown bool
}

const (
	redacted = "(secret)"
	// Each line of a secret is also hidden on its own if it is this long. Shorter ones are mostly punctuation.
	shortestSecretLine = 8
)

// longest returns the length of the longest secret. That much text before a quotation
// must be searched too, to find a secret that the quotation cuts.
func (r redactor) longest() int {
	n := 0
	for _, secret := range r.secrets {
		n = max(n, len(secret))
	}
	return n
}

// redact returns text[from:] without the secrets, also those that overlap or begin before from.
func (r redactor) redact(text string, from int) string {
	hidden := make([]bool, len(text))
	for _, secret := range r.secrets {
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
