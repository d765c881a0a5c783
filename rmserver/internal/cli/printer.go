package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// printer writes to one stream, in color only if that is a terminal.
type printer struct {
	w     io.Writer
	color bool
	json  bool  // results are printed as JSON
	err   error // of the first write that failed
}

func newPrinter(w io.Writer) *printer {
	file, ok := w.(*os.File)
	isTerminal := ok && term.IsTerminal(int(file.Fd()))
	return &printer{w: w, color: isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// result prints value under --json, and otherwise calls printText.
func (p *printer) result(value any, printText func()) {
	if p.json {
		p.printJSON(value)
	} else {
		printText()
	}
}

func (p *printer) printJSON(value any) {
	encoder := json.NewEncoder(p.w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	p.err = cmp.Or(p.err, encoder.Encode(value))
}

// printJSONLine prints value as one line of a stream.
func (p *printer) printJSONLine(value any) {
	encoder := json.NewEncoder(p.w)
	encoder.SetEscapeHTML(false)
	p.err = cmp.Or(p.err, encoder.Encode(value))
}

// orEmpty makes an empty result [] in JSON, not null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// orDash keeps a column from being blank.
func orDash[Text ~string](text Text) string { return cmp.Or(string(text), "-") }

// write passes data on as it is.
func (p *printer) write(data []byte) {
	_, err := p.w.Write(data)
	p.err = cmp.Or(p.err, err)
}

// style is one of a terminal's text attributes.
type style int

const (
	plain  style = 0
	bold   style = 1
	faint  style = 2
	red    style = 31
	green  style = 32
	yellow style = 33
)

// styledText is text that a printer may color.
type styledText struct {
	style style
	text  string
}

// printf is [fmt.Printf], except that control characters in the arguments are escaped, so that
// a name cannot move the cursor or begin a line. A [styledText] argument is colored.
func (p *printer) printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case int, int32, int64, float64:
			safe[i] = arg
		default:
			safe[i] = p.render(toStyledText(arg))
		}
	}
	_, err := fmt.Fprintf(p.w, format, safe...)
	p.err = cmp.Or(p.err, err)
}

// textf is printf, except that it prints nothing under --json.
func (p *printer) textf(format string, args ...any) {
	if !p.json {
		p.printf(format, args...)
	}
}

// lines prints text of any number of lines, with its tabs.
func (p *printer) lines(text string) {
	for line := range strings.Lines(text) {
		indented := strings.TrimLeft(line, "\t")
		p.printf(line[:len(line)-len(indented)]+"%s\n", strings.TrimRight(indented, "\r\n"))
	}
}

func (p *printer) warn(text string) {
	p.printf("rmserver: %s %s\n", styledText{yellow, "warning:"}, text)
}

func toStyledText(value any) styledText {
	t, ok := value.(styledText)
	if !ok {
		t.text = fmt.Sprint(value)
	}
	t.text = escapeControls(t.text)
	return t
}

func (p *printer) render(t styledText) string {
	if !p.color || t.style == plain {
		return t.text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", t.style, t.text)
}

// terminalWidth measures text as a terminal draws it. Unlike the package's default, it ignores the
// locale, under which the branches of the queue tree could count as two columns each.
var terminalWidth = &runewidth.Condition{StrictEmojiNeutral: true}

// table prints rows in columns under a header. text/tabwriter would count colors as text.
func (p *printer) table(header []string, rows [][]any) {
	cells := make([][]styledText, 1, len(rows)+1)
	widths := make([]int, len(header))
	for _, title := range header {
		cells[0] = append(cells[0], styledText{bold, title})
	}
	for _, row := range rows {
		line := make([]styledText, len(row))
		for i, value := range row {
			line[i] = toStyledText(value)
		}
		cells = append(cells, line)
	}
	for _, line := range cells {
		for i, c := range line {
			widths[i] = max(widths[i], terminalWidth.StringWidth(c.text))
		}
	}
	var b strings.Builder
	for _, line := range cells {
		last := len(line) - 1
		for i, c := range line[:last] {
			b.WriteString(p.render(c) + strings.Repeat(" ", widths[i]-terminalWidth.StringWidth(c.text)+2))
		}
		b.WriteString(p.render(line[last]) + "\n")
	}
	p.write([]byte(b.String()))
}

// escapeControls replaces the characters that a terminal would interpret by their escape sequences.
func escapeControls(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
