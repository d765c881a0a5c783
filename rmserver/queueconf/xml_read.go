package queueconf

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"strings"
)

// xmlPlainEntity matches an entity that is plain text. Only those are expanded:
// one that refers to others can grow without bound.
var xmlPlainEntity = regexp.MustCompile(`<!ENTITY\s+([\w.-]+)\s+(?:"([^"&%<]*)"|'([^'&%<]*)')\s*>`)

// maxEntityBytes keeps a small file from expanding into a huge one.
const maxEntityBytes = 1000

// FileProperty is one occurrence of a key in a configuration file, with its spaces intact.
type FileProperty struct {
	Name, Value string
	// Final says that later occurrences of the key are ignored.
	Final bool
	Line  int
}

// XMLReader reads Hadoop's configuration format: a <configuration> of <property>
// elements, as in capacity-scheduler.xml and yarn-site.xml.
type XMLReader struct {
	// Strict refuses what Hadoop skips but is probably a mistake: unknown elements,
	// a property without exactly one name, and a second <configuration>.
	Strict bool
	// Include returns the properties of the file that an <xi:include> names. If its
	// error is [fs.ErrNotExist], an <xi:fallback> is read instead. A nil Include
	// refuses files that include others.
	Include func(href string) ([]FileProperty, error)
}

// Read returns the properties in text, which came from [DecodeText], in the file's order.
// An error is a [*FileError], or one that Include returned, and comes with the properties
// that were read before it.
func (r XMLReader) Read(text string) ([]FileProperty, error) {
	p := &xmlParser{XMLReader: r, decoder: NewXMLDecoder(text)}
	p.decoder.Entity = map[string]string{}
	err := p.readDocument()
	return p.properties, err
}

// xmlParser is the state of one call of [XMLReader.Read].
type xmlParser struct {
	XMLReader
	decoder    *xml.Decoder
	properties []FileProperty
	depth      int  // how many elements are open
	sawRoot    bool // an element has been opened at the top level
}

func (p *xmlParser) readDocument() error {
	for {
		line, _ := p.decoder.InputPos()
		token, err := p.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && (p.Strict || p.sawRoot || len(p.properties) > 0):
			return nil
		case err != nil:
			return p.syntaxError(err)
		}
		switch token := token.(type) {
		case xml.Directive:
			p.defineEntities(token)
		case xml.StartElement:
			if err := p.startElement(token, line); err != nil {
				return err
			}
		case xml.EndElement:
			p.depth--
			if p.depth == 0 && !p.Strict {
				return nil // whatever follows the root is ignored
			}
		}
	}
}

func (p *xmlParser) defineEntities(doctype xml.Directive) {
	for _, match := range xmlPlainEntity.FindAllStringSubmatch("<!"+string(doctype)+">", -1) {
		if text := match[2] + match[3]; len(text) <= maxEntityBytes {
			p.decoder.Entity[match[1]] = text
		}
	}
}

// startElement consumes a property or an include. Any other element is left open,
// so that the properties in it are read next.
func (p *xmlParser) startElement(start xml.StartElement, line int) error {
	switch name := start.Name.Local; {
	case name == "property":
		return p.readProperty(start, line)
	case name == "include":
		return p.readInclude(start, line)
	case !p.Strict:
	case name == "allocations":
		return FileErrorf(line, "this is a file of the fair scheduler; convert it with Hadoop's yarn fs2cs, and import the result")
	case name != "configuration":
		return FileErrorf(line, "<%s> does not belong here; the file should be one <configuration> of <property> elements", name)
	case p.depth == 0 && p.sawRoot:
		return FileErrorf(line, "a second <configuration> begins; if two files were joined, keep one, or put their properties in one")
	}
	p.depth++
	p.sawRoot = true
	return nil
}

func (p *xmlParser) readInclude(start xml.StartElement, line int) error {
	if p.Include == nil {
		return FileErrorf(line, "the file includes another, which is never fetched; paste its properties in, or import from the server")
	}
	var href string
	for _, attr := range start.Attr {
		if attr.Name.Local == "href" {
			href = attr.Value
		}
	}
	included, err := p.Include(href)
	p.properties = append(p.properties, included...)
	if errors.Is(err, fs.ErrNotExist) {
		return p.openFallback(err)
	}
	if err != nil {
		return err
	}
	if err := p.decoder.Skip(); err != nil {
		return p.syntaxError(err)
	}
	return nil
}

// openFallback advances into the <xi:fallback>, which is the only child that an include
// can have. It returns notFound if there is none.
func (p *xmlParser) openFallback(notFound error) error {
	for {
		token, err := p.decoder.Token()
		if err != nil {
			return p.syntaxError(err)
		}
		switch token.(type) {
		case xml.StartElement:
			p.depth += 2 // the include and its fallback
			return nil
		case xml.EndElement:
			return notFound
		}
	}
}

// readProperty reads a <property>, whose fields are attributes or child elements.
func (p *xmlParser) readProperty(start xml.StartElement, line int) error {
	var element struct {
		Children []struct {
			XMLName xml.Name
			Text    string     `xml:",chardata"`
			Nested  []struct{} `xml:",any"`
		} `xml:",any"`
	}
	if err := p.decoder.DecodeElement(&element, &start); err != nil {
		return p.syntaxError(err)
	}
	fields, counts := map[string]string{}, map[string]int{}
	for _, attr := range start.Attr {
		fields[attr.Name.Local] = attr.Value
		counts[attr.Name.Local]++
	}
	for _, child := range element.Children {
		name := child.XMLName.Local
		switch {
		case !p.Strict, name == "description", name == "source", name == "tag":
		case name != "name" && name != "value" && name != "final":
			return FileErrorf(line, "the property holds a <%s>; it takes <name>, <value>, <final> and <description>", name)
		case len(child.Nested) > 0:
			return FileErrorf(line, "the property's <%s> holds an element; write a < in it as &lt;", name)
		}
		fields[name] = cmp.Or(child.Text, fields[name])
		counts[name]++
	}
	if p.Strict && (counts["name"] != 1 || counts["value"] > 1) {
		return FileErrorf(line, "the property has %d <name> and %d <value>; give it one of each", counts["name"], counts["value"])
	}
	p.properties = append(p.properties, FileProperty{
		Name:  fields["name"],
		Value: fields["value"],
		Final: strings.TrimSpace(fields["final"]) == "true",
		Line:  line,
	})
	return nil
}

// syntaxError gives an error of the decoder its line and a remedy.
func (p *xmlParser) syntaxError(err error) error {
	line, _ := p.decoder.InputPos()
	cause := strings.TrimPrefix(err.Error(), "xml: ")
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		line, cause = syntax.Line, syntax.Msg
	}
	if entity, ok := strings.CutPrefix(cause, "invalid character entity "); ok {
		return FileErrorf(line, "%s is not an entity of plain text, and none is ever fetched; "+
			"put its text in its place, or write & as &amp;", entity)
	}
	if errors.Is(err, io.EOF) || cause == "unexpected EOF" {
		return FileErrorf(line, "the file ends before its elements or comments do; if it was cut short, copy it again")
	}
	return FileErrorf(line, "the XML is broken: %s; fix it there", cause)
}
