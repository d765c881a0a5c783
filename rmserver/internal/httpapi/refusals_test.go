package httpapi

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// A subject without a wording would reach REST callers as an error that names no field and no remedy.
func TestEverySubjectOfARefusalHasAWording(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "../core/refusal/refusal.go", nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	subjects := 0
	for node := range ast.Preorder(file) {
		constant, ok := node.(*ast.ValueSpec)
		if !ok || constant.Names[0].Name == "None" {
			continue
		}
		subjects++
		subject, _ := strconv.Unquote(constant.Values[0].(*ast.BasicLit).Value)
		if restWordings[refusal.Subject(subject)] == (restWording{}) {
			t.Errorf("refusal.%s has no entry in restWordings", constant.Names[0])
		}
	}
	if subjects != len(restWordings) {
		t.Errorf("there are %d subjects and %d wordings", subjects, len(restWordings))
	}
}
