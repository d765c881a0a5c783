package api

import (
	"iter"
	"regexp"
	"strings"
)

// This file splits a script into commands. It is no parser: the server reads whatever is
// submitted, so it builds no tree and accepts any text.

const (
	substitutionPattern = "\\$\\([^()]*\\)|`[^`]*`"
	quotedPattern       = `'[^']*'|"(?:\\.|[^"\\])*"|\\.`
	// Arrays and arithmetic are part of a word, since their parentheses hold no command.
	wordPattern = `(?:` + quotedPattern + `|` + substitutionPattern + `|=\([^()]*\)|\(\([^()]*\)\)|[^\s;&|()<>'"\\])+`
)

var (
	// shellToken skips blanks and a comment. Its groups are a redirection, an operator and a word.
	shellToken = regexp.MustCompile(`(?s)\A(?:[ \t]|\\\n)*(?:#[^\n]*)?` +
		`(?:(\d*(?:<<[<-]?|[<>][>&|]?)|&>>?)|(\|\||\(\)|[;&|()\n]|\z)|(` + wordPattern + `))`)
	quotedPart = regexp.MustCompile(`(?s)` + quotedPattern)
	escapes    = strings.NewReplacer(`\"`, `"`, `\$`, `$`, `\\`, `\`, "\\\n", "")
	// substitution also matches the quoted text in which there is none.
	substitution = regexp.MustCompile(`'[^']*'|\\.|` + substitutionPattern)
)

// shellCommand is a simple command, with the quotes taken off its words.
type shellCommand struct {
	words         []string
	substitutions []string // the scripts in its $(...)
	pipedFrom     []string // the words of the command before its |
	inputFile     string   // what follows its <
	inputText     string   // its here-string, or the here-document of the line that it ends
}

// commandsOf yields the commands of a script, up to a quote that is never closed.
func commandsOf(script string) iter.Seq[shellCommand] {
	return func(yield func(shellCommand) bool) {
		s := commandScanner{rest: script}
		var next shellCommand
		for s.rest != "" {
			c := next
			operator := s.scan(&c)
			next = shellCommand{}
			switch {
			case operator == "|":
				next.pipedFrom = c.words
			case operator == "\n" && c.words == nil:
				next.pipedFrom = c.pipedFrom
			case operator == "(":
				s.open++
			case operator == ")" && s.open == 0: // it ends a pattern of case
				continue
			case operator == ")":
				s.open--
				next.words = []string{operator} // what follows is an argument, and no program
			}
			if !yield(c) {
				return
			}
		}
	}
}

type commandScanner struct {
	rest      string
	open      int    // parentheses
	delimiter string // of a here-document that starts on the next line
}

// scan reads a command into c, and returns the operator that ends it.
func (s *commandScanner) scan(c *shellCommand) string {
	var redirection string
	for {
		token := shellToken.FindStringSubmatch(s.rest)
		if token == nil {
			s.rest = ""
			return ""
		}
		s.rest = s.rest[len(token[0]):]
		switch operator, word := token[2], token[3]; {
		case token[1] != "":
			redirection = token[1]
		case word != "" && (redirection == "<<" || redirection == "<<-"):
			s.delimiter, redirection = unquote(word), ""
		case word != "":
			c.add(redirection, word)
			redirection = ""
		default:
			if operator == "\n" && s.delimiter != "" {
				c.inputText = s.hereDocument()
			}
			return operator
		}
	}
}

// hereDocument reads the lines up to the delimiter.
func (s *commandScanner) hereDocument() string {
	var text strings.Builder
	for line := range strings.Lines(s.rest) {
		s.rest = s.rest[len(line):]
		if strings.TrimSpace(line) == s.delimiter {
			break
		}
		text.WriteString(line)
	}
	s.delimiter = ""
	return text.String()
}

// add takes a word, and the redirection before it if there is one.
func (c *shellCommand) add(redirection, word string) {
	for _, match := range substitution.FindAllString(word, -1) {
		if match[0] == '$' || match[0] == '`' {
			c.substitutions = append(c.substitutions, strings.Trim(match, "$()`"))
		}
	}
	word = unquote(word)
	switch redirection {
	case "":
		c.words = append(c.words, word)
	case "<":
		c.inputFile = word
	case "<<<":
		c.inputText = word
	}
}

func unquote(word string) string { return quotedPart.ReplaceAllStringFunc(word, unquotePart) }

func unquotePart(part string) string {
	switch part[0] {
	case '\'':
		return part[1 : len(part)-1]
	case '"':
		return escapes.Replace(part[1 : len(part)-1])
	}
	return strings.TrimPrefix(part[1:], "\n")
}
