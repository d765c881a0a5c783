package confimport

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func convert(text string, defined map[string]string) (hcl, said string, err error) {
	source, err := Read([]byte(text), defined)
	if err != nil {
		return "", "", err
	}
	module, err := source.Convert()
	if err != nil {
		return "", "", err
	}
	return string(module.HCL(false)), strings.Join(append(source.Remarks, module.Notes...), "\n"), nil
}

func TestFilesAsPeopleSaveThemGiveTheSameHCL(t *testing.T) {
	clean, want := readFile(t, "three-levels.xml"), readFile(t, "three-levels.tf")
	replace := func(pairs ...string) string {
		for i := 0; i < len(pairs); i += 2 {
			if !strings.Contains(clean, pairs[i]) {
				t.Fatalf("the sample lacks %q", pairs[i])
			}
		}
		return strings.NewReplacer(pairs...).Replace(clean)
	}
	encode := func(e encoding.Encoding, text string) string {
		encoded, err := e.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	property := regexp.MustCompile(`<property><name>(.*)</name><value>(.*)</value></property>`)
	each := func(write func(key, value string) string) (parts []string) {
		for _, match := range property.FindAllStringSubmatch(clean, -1) {
			parts = append(parts, write(match[1], match[2]))
		}
		return parts
	}
	xmlOf := func(write func(key, value string) string) string {
		return "<configuration>" + strings.Join(each(write), "\n") + "</configuration>"
	}
	first := func(key, value, more string) []string {
		return []string{"<configuration>", "<configuration><property><name>" + key + "</name><value>" + value + "</value>" + more + "</property>"}
	}
	ambari := "# exported\ncapacity-scheduler=null\n\n" + strings.Join(each(func(k, v string) string { return k + "=" + v }), "\n")

	for name, text := range map[string]string{
		"clean":                clean,
		"byte-order mark":      "\ufeff" + clean,
		"CRLF":                 replace("\n", "\r\n"),
		"UTF-16":               encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), replace("UTF-8", "UTF-16")),
		"UTF-16, not declared": encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
		"Latin-1":              encode(charmap.ISO8859_1, replace("UTF-8", "ISO-8859-1")),
		"blank lines first":    "\n\n" + replace(`"1.0"`, `"1.1"`),
		"comments": replace("<value>10<", "<!-- was 20 --><value>1<!-- and -->0<",
			"</configuration>", "<!-- <property><name>x</name></property> --></configuration>"),
		"a stylesheet":    replace("<configuration>", `<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>`+"\n<configuration>"),
		"descriptions":    replace("</value>", "</value><description>The <b>bold</b> truth</description>"),
		"spaces in lists": replace("default,prod,adhoc", "default, prod ,\n adhoc,", ":adhoc,g:", ":adhoc,\n  g:", "4096,vcores", "4096, vcores"),
		"letter case":     replace(">RUNNING<", ">running<", ">fair<", ">FAIR<", ">true<", ">True<", ">false<", ">FALSE<"),
		"other numerals":  replace(">70<", ">70.0<", ">0.2<", ">.20<", ">5400<", ">05400<"),
		"CDATA":           replace(">fair<", "><![CDATA[fair]]><"),
		"an entity":       replace("<configuration>", `<!DOCTYPE configuration [<!ENTITY share "70">]><configuration>`, ">70<", ">&share;<"),
		"a repeated key":  replace(first(api.ConfPrefix+"root.prod.capacity", "5", "")...),
		"a final key":     replace(append(first(api.ConfPrefix+"root.prod.capacity", "70", "<final>true</final>"), ">70<", ">5<")...),
		"an empty value":  replace(first(api.ConfPrefix+"workflow-priority-mappings", "", "")...),
		"references": replace(append(first("share", "${env.SHARE:-7}0", ""),
			">70<", ">${share}<", ">10000<", ">${"+api.ConfPrefix+"root.default.capacity}000<")...),
		"padded values": xmlOf(func(k, v string) string {
			if !isACL(k) {
				v = "\n\t" + v + "\n  "
			}
			return "<property>\n<name> " + k + "\n</name><value>" + v + "</value></property>"
		}),
		"attributes": xmlOf(func(k, v string) string { return `<property name="` + k + `" value="` + v + `"/>` }),
		"a saved XML reply": replace("<value>", "<final>false</final><value>", "</property>", "<source>programmatically</source></property>",
			"<configuration>", "<configuration><property><name>yarn.webservice.mutation-api.version</name><value>1</value></property>"),
		"a saved JSON reply": `{"property": [` + strings.Join(each(func(k, v string) string { return fmt.Sprintf(`{"name": %q, "value": %q}`, k, v) }), ",\n") + "]}",
		"Ambari":             ambari,
		"Ambari on Windows":  "\ufeff" + strings.ReplaceAll(ambari, "\n", "\r\n"),
	} {
		if got, _, err := convert(text, nil); err != nil || got != want {
			t.Errorf("%s: got %v and\n%s", name, err, got)
		}
	}
}

// lines returns a configuration with the one queue a, and more keys from line 3 on.
func lines(more ...string) string {
	return api.ConfPrefix + strings.Join(append([]string{"root.queues=a", "root.a.capacity=100"}, more...), "\n"+api.ConfPrefix)
}

func TestWhatAServerWouldRefuseIsImportedWithANote(t *testing.T) {
	for _, c := range []struct{ text, kept, note string }{
		{lines("root.ordering-policy=fair"), `ordering_policy = "fair"`, "Today's Hadoop refuses fair on a parent"},
		{lines("root.a.accessible-node-labels.gpu.capacity=0"), `"gpu" = "0%"`, "for the label gpu under root total 0%, which today's Hadoop refuses"},
		{lines("root.queues=a,b", "root.b.capacity=10"), `"root.b"`, "total 110%"},
		{lines("root.a.auto-create-child-queue.enabled=true"), `"auto-create-child-queue.enabled" = "true"`, "rmserver would refuse this: rmserver does not create queues"},
		{lines("root.a.aaa=1", "root.a.stat=STOPPED"), `"stat" = "STOPPED"`, "the nearest is " + api.ConfPrefix + "root.a.state"},
		{lines("root.a.ordering-policy=com.example.Policy"), `"ordering-policy" = "com.example.Policy"`, "rmserver has no policy"},
		{lines("root.a.maximum-capacity=[memory=1,yarn.io/gpu=2]"), `"maximum-capacity" = "[memory=1,yarn.io/gpu=2]"`, "neither memory nor vcores"},
		{lines("root.old.capacity=5"), `"old.capacity" = "5"`, "There is no queue root.old"},
		{lines("mapping-rule-json-file=${conf.dir}/%{x}"), `"$${conf.dir}/%%{x}"`, "does not set ${conf.dir}"},
		{lines("root.queues=a,数据"), `"root.数据"`, "cannot name a queue"},
	} {
		got, said, err := convert(c.text, nil)
		flat := strings.Join(strings.Fields(got), " ")
		if err != nil || !strings.Contains(flat, c.kept) || !strings.Contains(flat, c.note) || !strings.Contains(said, c.note) {
			t.Errorf("got %v and\n%s\n%s\nwant %s and the note %q", err, got, said, c.kept, c.note)
		}
	}
}

func TestSpacesInAnACLKeepTheirMeaning(t *testing.T) {
	for stored, want := range map[string]string{
		" ": `{}`, "etl": `{ users = ["etl"] }`, " etl": `{ groups = ["etl"] }`, "a, b": `{ users = ["a"], groups = ["b"] }`, " * ": `{ users = ["*"] }`,
	} {
		if got, _, err := convert(lines("root.a.acl_submit_applications="+stored), nil); err != nil || !strings.Contains(got, "submit_acl = "+want+"\n") {
			t.Errorf("%q: got %v and\n%s", stored, err, got)
		}
	}
}

func TestBrokenOrAmbiguousFileNamesTheLineAndTheCause(t *testing.T) {
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("something was fetched") }))
	defer outside.Close()
	xml := func(third string) string {
		return "<?xml version='1.0'?>\n<configuration>\n" + third + "\n</configuration>"
	}
	var laughs []string
	for i := range 12 {
		laughs = append(laughs, fmt.Sprintf("l%02d=%s", i, strings.Repeat(fmt.Sprintf("${%sl%02d}", api.ConfPrefix, i+1), 10)))
	}
	for text, want := range map[string]string{
		" \n":                   "the file is empty",
		"\x1f\x8b\x08\x00":      "line 1: there are bytes that are not text",
		"<configuration/>":      "there are no queues",
		"<allocations/>":        "line 1: this is a file of the fair scheduler",
		"<html>\n<body>":        "line 1: <html> does not belong here",
		"<configuration>\n<!--": "line 2: the file ends before",

		xml("<property><name>a</name><value>1</name></property>"):                  "line 3: the XML is broken: element <value> closed by </name>",
		xml("<property><name>a</name><value>1</value><value>2</value></property>"): "line 3: the property has 1 <name> and 2 <value>",
		xml("<property><name>a</name><vaule>1</vaule></property>"):                 "line 3: the property holds a <vaule>",
		xml("<property><name>a</name><value>R&D</value></property>"):               "line 3: &D",
		xml("<name>a</name>"):                  "line 3: <name> does not belong here",
		xml("</configuration><configuration>"): "line 3: a second <configuration>",
		xml(`<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="` + outside.URL + `"/>`): "line 3: the file includes another, which is never fetched",

		`<!DOCTYPE c SYSTEM "` + outside.URL + `" [<!ENTITY e SYSTEM "` + outside.URL + `">]>` + "\n<configuration>&e;</configuration>": "line 2: &e; is not an entity of plain text",

		"{\n\"property\": [,]}":                                       "line 2: the JSON is broken",
		`{"scheduler": {}}`:                                           `no list named "property"`,
		"{\"property\": [\n{},\n{\"value\": 1}]}":                     "line 3: {\"value\": 1} is not a property",
		lines("root.a.state"):                                         "line 3: \"" + api.ConfPrefix + "root.a.state\" is neither XML nor key=value",
		lines("root.a.capacity=33,3"):                                 `line 3: ` + api.ConfPrefix + `root.a.capacity: "33,3" is not a capacity`,
		lines("root.a.state=PAUSED"):                                  `line 3: ` + api.ConfPrefix + `root.a.state: "PAUSED" is not a state`,
		lines("queue-mappings=u:ana"):                                 `"u:ana" is not a rule`,
		lines("root.a.acl_administer_queue = ops"):                    "line 3: the space after = may be padding",
		lines("root.queues=a b"):                                      "line 3: " + api.ConfPrefix + `root.queues lists "a b", which may be one queue or several`,
		lines("root.queues=a,a"):                                      "lists a twice",
		lines("root.queues=a,a.b"):                                    "list each queue by its own name",
		lines("root.a.capacity=${share}"):                             "line 3: " + api.ConfPrefix + "root.a.capacity refers to ${share}, which the file does not set; give --define share=VALUE",
		lines("root.a.acl_administer_queue=${admin}"):                 "give --define admin=VALUE",
		lines("x=${"+api.ConfPrefix+"y}", "y=${"+api.ConfPrefix+"x}"): "line 4: the references never end",
		lines(laughs...):                                              "come to more than",
	} {
		if _, _, err := convert(text, nil); !errors.As(err, new(*Error)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %v, want %q", text, err, want)
		}
	}
}

func TestDefinitionsStandForWhatTheFileDoesNotSet(t *testing.T) {
	got, _, err := convert(lines("root.a.capacity=${env.SHARE:-1}", "root.a.state=${state}"), map[string]string{"env.SHARE": "3w", "state": "stopped"})
	if err != nil || !strings.Contains(got, `{ capacity = "3w", state = "STOPPED" }`) {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(readFile(f, "three-levels.xml"))
	f.Add(lines("root.a.acl_submit_applications=a b", "x=${env.A:-\"}", "root.a.accessible-node-labels.x.capacity=-1"))
	f.Add(`{"property":[{"name":"` + api.ConfPrefix + `root.queues","value":"a"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		source, err := Read([]byte(text), nil)
		var module *Module
		if err == nil {
			module, err = source.Convert()
		}
		if err != nil {
			if !errors.As(err, new(*Error)) {
				t.Fatalf("%v is not an *Error", err)
			}
			return
		}
		file, faults := hclsyntax.ParseConfig(module.HCL(false), "", hcl.InitialPos)
		if faults.HasErrors() {
			t.Fatalf("%v in\n%s", faults, module.HCL(false))
		}
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			for _, a := range block.Body.Attributes {
				if _, faults := a.Expr.Value(nil); faults.HasErrors() { // text would have become an expression
					t.Fatalf("%v in\n%s", faults, module.HCL(false))
				}
			}
		}
		if _, err := json.Marshal(module.JSON(true)); err != nil {
			t.Fatal(err)
		}
	})
}

// BenchmarkImport imports 2,000 queues of eight keys each, which should take under a second.
func BenchmarkImport(b *testing.B) {
	var file strings.Builder
	set := func(key, value string) {
		fmt.Fprintf(&file, "<property>\n  <name>%s</name>\n  <value>%s</value>\n</property>\n", api.ConfPrefix+key, value)
	}
	var grow func(path string, fanOut ...int)
	grow = func(path string, fanOut ...int) {
		var names []string
		for i := range fanOut[0] {
			name := fmt.Sprint("q", i)
			for _, key := range []string{"capacity=1w", "maximum-capacity=80", "state=RUNNING", "user-limit-factor=2", "acl_submit_applications=ana etl",
				"acl_administer_queue= ops", "maximum-application-lifetime=3600", "vendor-key=1"} {
				key, value, _ := strings.Cut(key, "=")
				set(path+"."+name+"."+key, value)
			}
			if names = append(names, name); len(fanOut) > 1 {
				grow(path+"."+name, fanOut[1:]...)
			}
		}
		set(path+".queues", strings.Join(names, ","))
	}
	grow("root", 20, 9, 10)
	text := "<configuration>" + file.String() + "</configuration>"
	for b.Loop() {
		if got, _, err := convert(text, nil); err != nil || strings.Count(got, `"root.`) != 2000 {
			b.Fatal(err)
		}
	}
}
