package httpapi_test

import (
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/google/go-cmp/cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
)

// openAPISpec is api/openapi.yaml, made stricter than it is for users: a field that it
// does not name is an error.
type openAPISpec struct {
	*openapi3.T
	mux    *http.ServeMux
	routes map[string]*routers.Route // by the pattern in mux
}

var loadOpenAPISpec = sync.OnceValues(func() (*openAPISpec, error) {
	doc, err := openapi3.NewLoader().LoadFromFile("../../api/openapi.yaml")
	if err != nil {
		return nil, err
	}
	seen := map[*openapi3.Schema]bool{}
	d := &openAPISpec{doc, http.NewServeMux(), map[string]*routers.Route{}}
	for path, item := range doc.Paths.Map() {
		for method, op := range item.Operations() {
			d.mux.Handle(method+" "+path, http.NotFoundHandler())
			d.routes[method+" "+path] = &routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: op}
			for _, response := range op.Responses.Map() {
				for _, content := range response.Value.Content {
					forbidUnknownFields(content.Schema, seen)
				}
			}
			if op.RequestBody != nil {
				forbidUnknownFields(op.RequestBody.Value.Content.Get("application/json").Schema, seen)
			}
		}
	}
	return d, nil
})

func forbidUnknownFields(ref *openapi3.SchemaRef, seen map[*openapi3.Schema]bool) {
	if ref == nil || seen[ref.Value] {
		return
	}
	s := ref.Value
	seen[s] = true
	if s.Type.Is("object") && s.AdditionalProperties == (openapi3.AdditionalProperties{}) {
		s.AdditionalProperties.Has = new(false)
	}
	for _, inner := range s.Properties {
		forbidUnknownFields(inner, seen)
	}
	for _, inner := range slices.Concat(s.AllOf, openapi3.SchemaRefs{s.Items, s.AdditionalProperties.Schema}) {
		forbidUnknownFields(inner, seen)
	}
}

// validateReply says how a reply departs from the description, if that has its route.
func (d *openAPISpec) validateReply(req *http.Request, r reply) error {
	_, pattern := d.mux.Handler(req)
	route := d.routes[pattern]
	if route == nil {
		return nil
	}
	kind, _, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	if r.status < http.StatusMultipleChoices && route.Operation.Responses.Status(r.status) == nil {
		return &openapi3filter.ResponseError{Reason: "its status is not described"}
	}
	options := &openapi3filter.Options{ExcludeResponseBody: r.status == http.StatusTemporaryRedirect && kind != "application/json"}
	options.WithCustomSchemaErrorFunc(func(e *openapi3.SchemaError) string {
		return "/" + strings.Join(e.JSONPointer(), "/") + ": " + e.Reason
	})
	return openapi3filter.ValidateResponse(req.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: req, Route: route},
		Status:                 r.status, Header: r.header, Body: io.NopCloser(strings.NewReader(r.body)), Options: options,
	})
}

// The test of access calls each route successfully, and [testServer.do] checks every reply.
func TestOpenAPISpecIsValidAndHasEveryRoute(t *testing.T) {
	d := must(loadOpenAPISpec())(t)
	if err := d.Validate(t.Context()); err != nil {
		t.Error(err)
	}
	var got, want []string
	for pattern := range d.routes {
		got = append(got, pattern)
	}
	for _, pattern := range httpapi.Patterns() {
		want = append(want, strings.Replace(strings.Replace(pattern, " ", " "+api.BasePath, 1), api.BasePath+"//", "/", 1))
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the server (-) and openapi.yaml (+) differ in their routes:\n%s", diff)
	}
}

func TestAReplyThatDepartsFromTheOpenAPISpecIsCaught(t *testing.T) {
	req := must(http.NewRequestWithContext(t.Context(), http.MethodGet, api.BasePath+"/apps/x/state", nil))(t)
	for body, agrees := range map[string]bool{
		`{"state":"RUNNING"}`:          true,
		`{"state":"ASLEEP"}`:           false,
		`{"state":1}`:                  false,
		`{}`:                           false,
		`{"state":"RUNNING","more":1}`: false,
	} {
		r := reply{status: http.StatusOK, header: http.Header{"Content-Type": {"application/json"}}, body: body}
		if err := must(loadOpenAPISpec())(t).validateReply(req, r); (err == nil) != agrees {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
