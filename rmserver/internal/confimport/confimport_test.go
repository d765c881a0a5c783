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
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func convert(text string, defined map[string]string) (hcl, notes string, err error) {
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
	mapProperties := func(write func(key, value string) string) (parts []string) {
		for _, match := range property.FindAllStringSubmatch(clean, -1) {
			parts = append(parts, write(match[1], match[2]))
		}
		return parts
	}
	xmlOf := func(write func(key, value string) string) string {
		return "<configuration>" + strings.Join(mapProperties(write), "\n") + "</configuration>"
	}
	prependProperty := func(key, value, more string) []string {
		return []string{"<configuration>",
			"<configuration><property><name>" + key + "</name><value>" + value + "</value>" + more + "</property>"}
	}
	ambari := "# exported\ncapacity-scheduler=null\n\n" + strings.Join(mapProperties(func(k, v string) string { return k + "=" + v }),
		"\n")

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
		"a stylesheet": replace("<configuration>", `<?xml-stylesheet type="text/xsl" href="configuration.xsl"?>`+"\n<configuration>"),
		"descriptions": replace("</value>", "</value><description>The <b>bold</b> truth</description>"),
		"spaces in lists": replace("default,prod,adhoc", "default, prod ,\n adhoc,", ":adhoc,g:", ":adhoc,\n  g:", "4096,vcores",
			"4096, vcores"),
		"letter case":    replace(">RUNNING<", ">running<", ">fair<", ">FAIR<", ">true<", ">True<", ">false<", ">FALSE<"),
		"other numerals": replace(">70<", ">70.0<", ">0.2<", ">.20<", ">5400<", ">05400<"),
		"CDATA":          replace(">fair<", "><![CDATA[fair]]><"),
		"an entity": replace("<configuration>", `<!DOCTYPE configuration [<!ENTITY share "70">]><configuration>`,
			">70<", ">&share;<"),
		"a repeated key": replace(prependProperty(api.ConfPrefix+"root.prod.capacity", "5", "")...),
		"a final key": replace(append(prependProperty(api.ConfPrefix+"root.prod.capacity", "70", "<final>true</final>"),
			">70<", ">5<")...),
		"an empty value": replace(prependProperty(api.ConfPrefix+"workflow-priority-mappings", "", "")...),
		"references": replace(append(prependProperty("share", "${env.SHARE:-7}0", ""),
			">70<", ">${share}<", ">10000<", ">${"+api.ConfPrefix+"root.default.capacity}000<")...),
		"padded values": xmlOf(func(k, v string) string {
			if !isACL(k) {
				v = "\n\t" + v + "\n  "
			}
			return "<property>\n<name> " + k + "\n</name><value>" + v + "</value></property>"
		}),
		"attributes": xmlOf(func(k, v string) string { return `<property name="` + k + `" value="` + v + `"/>` }),
		"a saved XML reply": replace("<value>", "<final>false</final><value>",
			"</property>", "<source>programmatically</source></property>",
			"<configuration>", "<configuration><property><name>yarn.webservice.mutation-api.version</name><value>1</value></property>"),
		"a saved JSON reply": `{"property": [` + strings.Join(mapProperties(func(k, v string) string {
			return fmt.Sprintf(`{"name": %q, "value": %q}`, k, v)
		}), ",\n") + "]}",
		"Ambari":            ambari,
		"Ambari on Windows": "\ufeff" + strings.ReplaceAll(ambari, "\n", "\r\n"),
	} {
		if got, _, err := convert(text, nil); err != nil || got != want {
			t.Errorf("%s: got %v and\n%s", name, err, got)
		}
	}
}

// keyValueFile returns a configuration with the one queue a, and more keys from line 3 on.
func keyValueFile(more ...string) string {
	return api.ConfPrefix + strings.Join(append([]string{"root.queues=a", "root.a.capacity=100"}, more...), "\n"+api.ConfPrefix)
}

func TestWhatAServerWouldRefuseIsImportedWithANote(t *testing.T) {
	for _, c := range []struct{ text, kept, note string }{
		{keyValueFile("root.ordering-policy=fair"), `ordering_policy = "fair"`, "root is a parent, and cannot have"},
		{keyValueFile("root.a.accessible-node-labels.gpu.capacity=0"), `"gpu" = "0%"`,
			"For today's Hadoop the provider would refuse this: the capacities under root for the label gpu total 0%"},
		{keyValueFile("mapping-rule-format=json", "queue-mappings=u:ana:a"), `user = "ana"`, "follows only its JSON rules"},
		{keyValueFile("root.queues=a,b", "root.b.capacity=10"), `"root.b"`, "total 110%"},
		{keyValueFile("root.a.auto-create-child-queue.enabled=true"), `"auto-create-child-queue.enabled" = "true"`,
			"rmserver would refuse this: rmserver does not create queues"},
		{keyValueFile("root.a.aaa=1", "root.a.stat=STOPPED"), `"stat" = "STOPPED"`, "the nearest is " + api.ConfPrefix + "root.a.state"},
		{keyValueFile("root.a.ordering-policy=com.example.Policy"), `"ordering-policy" = "com.example.Policy"`, "rmserver has no policy"},
		{keyValueFile("root.a.maximum-capacity=[memory=1,yarn.io/gpu=2]"), `"maximum-capacity" = "[memory=1,yarn.io/gpu=2]"`,
			"neither memory nor vcores"},
		{keyValueFile("root.old.capacity=5"), `"old.capacity" = "5"`, "There is no queue root.old"},
		{keyValueFile("mapping-rule-json-file=${conf.dir}/%{x}"), `"$${conf.dir}/%%{x}"`, "does not set ${conf.dir}"},
		{keyValueFile("root.queues=a,数据"), `"root.数据"`, "cannot name a queue"},
	} {
		got, notes, err := convert(c.text, nil)
		flat := strings.Join(strings.Fields(got), " ")
		if err != nil || !strings.Contains(flat, c.kept) || !strings.Contains(flat, c.note) || !strings.Contains(notes, c.note) {
			t.Errorf("got %v and\n%s\n%s\nwant %s and the note %q", err, got, notes, c.kept, c.note)
		}
	}
}

func TestSpacesInAnACLKeepTheirMeaning(t *testing.T) {
	for stored, want := range map[string]string{
		" ":    `{}`,
		"etl":  `{ users = ["etl"] }`,
		" etl": `{ groups = ["etl"] }`,
		"a, b": `{ users = ["a"], groups = ["b"] }`,
		" * ":  `{ users = ["*"] }`,
	} {
		got, _, err := convert(keyValueFile("root.a.acl_submit_applications="+stored), nil)
		if err != nil || !strings.Contains(got, "submit_acl = "+want+"\n") {
			t.Errorf("%q: got %v and\n%s", stored, err, got)
		}
	}
}

func TestBrokenOrAmbiguousFileNamesTheLineAndTheCause(t *testing.T) {
	external := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("something was fetched") }))
	defer external.Close()
	xml := func(third string) string {
		return "<?xml version='1.0'?>\n<configuration>\n" + third + "\n</configuration>"
	}
	var exponential []string
	for i := range 12 {
		exponential = append(exponential, fmt.Sprintf("l%02d=%s", i, strings.Repeat(fmt.Sprintf("${%sl%02d}", api.ConfPrefix, i+1), 10)))
	}
	for _, c := range []struct{ text, want string }{
		{" \n", "the file is empty"},
		{"\x1f\x8b\x08\x00", "line 1: there are bytes that are not text"},
		{"<configuration/>\x1a", "line 1: the character U+001A is not text"},
		{"<configuration/>", "there are no queues"},
		{"<allocations/>", "line 1: this is a file of the fair scheduler"},
		{"<html>\n<body>", "line 1: <html> does not belong here"},
		{"<configuration>\n<!--", "line 2: the file ends before"},

		{xml("<property><name>a</name><value>1</name></property>"), "line 3: the XML is broken: element <value> closed by </name>"},
		{xml("<property><name>a</name><value>1</value><value>2</value></property>"), "line 3: the property has 1 <name> and 2 <value>"},
		{xml("<property><name>a</name><vaule>1</vaule></property>"), "line 3: the property holds a <vaule>"},
		{xml("<property><name>a</name><value>R&D</value></property>"), "line 3: &D"},
		{xml("<name>a</name>"), "line 3: <name> does not belong here"},
		{xml("</configuration><configuration>"), "line 3: a second <configuration>"},
		{xml(`<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="` + external.URL + `"/>`),
			"line 3: the file includes another, which is never fetched"},

		{`<!DOCTYPE c SYSTEM "` + external.URL + `" [<!ENTITY e SYSTEM "` + external.URL + `">]>` +
			"\n<configuration>&e;</configuration>", "line 2: &e; is not an entity of plain text"},

		{"{\n\"property\": [,]}", "line 2: the JSON is broken"},
		{`{"scheduler": {}}`, `no list named "property"`},
		{"{\"property\": [\n{},\n{\"value\": 1}]}", "line 3: {\"value\": 1} is not a property"},
		{keyValueFile("root.a.state"), "line 3: \"" + api.ConfPrefix + "root.a.state\" is neither XML nor key=value"},
		{keyValueFile("root.a.capacity=33,3"), `line 3: ` + api.ConfPrefix + `root.a.capacity: "33,3" is not a capacity`},
		{keyValueFile("root.a.state=PAUSED"), `line 3: ` + api.ConfPrefix + `root.a.state: "PAUSED" is not a state`},
		{keyValueFile("queue-mappings=u:ana"), `"u:ana" is not a rule`},
		{keyValueFile("root.a.acl_administer_queue = ops"), "line 3: the space after = may be padding"},
		{keyValueFile("root.queues=a b"), "line 3: " + api.ConfPrefix + `root.queues lists "a b", which may be one queue or several`},
		{keyValueFile("root.queues=a,a"), "lists a twice"},
		{keyValueFile("root.queues=a,a.b"), "list each queue by its own name"},
		{keyValueFile("root.a.capacity=${share}"),
			"line 3: " + api.ConfPrefix + "root.a.capacity refers to ${share}, which the file does not set; give --define share=VALUE"},
		{keyValueFile("root.a.acl_administer_queue=${admin}"), "give --define admin=VALUE"},
		{keyValueFile("x=${"+api.ConfPrefix+"y}", "y=${"+api.ConfPrefix+"x}"), "line 4: the references never end"},
		{keyValueFile(exponential...), "come to more than"},
	} {
		_, _, err := convert(c.text, nil)
		if !errors.As(err, new(*queueconf.FileError)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.200q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestDefinitionsStandForWhatTheFileDoesNotSet(t *testing.T) {
	got, _, err := convert(keyValueFile("root.a.capacity=${env.SHARE:-1}", "root.a.state=${state}"),
		map[string]string{"env.SHARE": "3w", "state": "stopped"})
	if err != nil || !strings.Contains(got, `{ capacity = "3w", state = "STOPPED" }`) {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(readFile(f, "three-levels.xml"))
	f.Add(keyValueFile("root.a.acl_submit_applications=a b", "x=${env.A:-\"}", "root.a.accessible-node-labels.x.capacity=-1"))
	f.Add(`{"property":[{"name":"` + api.ConfPrefix + `root.queues","value":"a"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		source, err := Read([]byte(text), nil)
		var module *Module
		if err == nil {
			module, err = source.Convert()
		}
		if err != nil {
			if !errors.As(err, new(*queueconf.FileError)) {
				t.Fatalf("%v is not a *FileError", err)
			}
			return
		}
		file, diags := hclsyntax.ParseConfig(module.HCL(false), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("%v in\n%s", diags, module.HCL(false))
		}
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			for _, a := range block.Body.Attributes {
				if _, diags := a.Expr.Value(nil); diags.HasErrors() { // text would have become an expression
					t.Fatalf("%v in\n%s", diags, module.HCL(false))
				}
			}
		}
		if _, err := json.Marshal(module.JSON(true)); err != nil {
			t.Fatal(err)
		}
	})
}
