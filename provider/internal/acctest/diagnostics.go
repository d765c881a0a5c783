package acctest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
)

// recorder records the provider's diagnostics, since the library shows a test no warnings.
type recorder struct {
	tfprotov6.ProviderServer
	h *Harness
}

func (l recorder) record(phase string, diags []*tfprotov6.Diagnostic) {
	l.h.mu.Lock()
	defer l.h.mu.Unlock()
	for _, d := range diags {
		l.h.recorded = append(l.h.recorded, fmt.Sprintf("%s %s: %s: %s", phase, strings.ToLower(d.Severity.String()), d.Summary,
			d.Detail))
	}
}

func (l recorder) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	resp, err := l.ProviderServer.ValidateResourceConfig(ctx, req)
	l.record("validate", resp.Diagnostics)
	return resp, err
}

func (l recorder) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := l.ProviderServer.ReadResource(ctx, req)
	l.record("refresh", resp.Diagnostics)
	return resp, err
}

func (l recorder) ReadDataSource(
	ctx context.Context, req *tfprotov6.ReadDataSourceRequest,
) (*tfprotov6.ReadDataSourceResponse, error) {
	resp, err := l.ProviderServer.ReadDataSource(ctx, req)
	l.record("read", resp.Diagnostics)
	return resp, err
}

func (l recorder) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := l.ProviderServer.PlanResourceChange(ctx, req)
	l.record("plan", resp.Diagnostics)
	return resp, err
}

func (l recorder) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := l.ProviderServer.ApplyResourceChange(ctx, req)
	l.record("apply", resp.Diagnostics)
	return resp, err
}

// ExpectDiagnostic fails unless one diagnostic so far holds all the parts, in order.
// A diagnostic reads "plan warning: Summary: Detail", and starts with validate,
// refresh, read, plan or apply.
func (h *Harness) ExpectDiagnostic(parts ...string) {
	h.T.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.ContainsFunc(h.recorded, Phrases(parts...).MatchString) {
		h.T.Errorf("no diagnostic says %q among:\n%s", parts, strings.Join(h.recorded, "\n"))
	}
}

// ExpectNoDiagnostics fails if there has been a diagnostic.
func (h *Harness) ExpectNoDiagnostics() {
	h.T.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.recorded) > 0 {
		h.T.Errorf("unexpected diagnostics:\n%s", strings.Join(h.recorded, "\n"))
	}
}

// Diagnostics returns the provider's diagnostics so far, in the form that [Harness.ExpectDiagnostic] describes.
func (h *Harness) Diagnostics() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.recorded)
}

// Refusal is a block that the provider must refuse, and what the error must say.
type Refusal struct {
	kind, body string
	says       []string
}

// Refused returns the [Refusal] of a block whose kind is like "resource yarn_queue".
func Refused(kind, body string, says ...string) Refusal { return Refusal{kind, body, says} }

// ExpectRefusals plans all the blocks at once, since every run of Terraform takes time.
func (h *Harness) ExpectRefusals(phase string, refusals ...Refusal) {
	h.T.Helper()
	var config strings.Builder
	for i, r := range refusals {
		block, name, _ := strings.Cut(r.kind, " ")
		fmt.Fprintf(&config, "%s %q \"bad%d\" {\n%s\n}\n", block, name, i, r.body)
	}
	h.Run(resource.TestStep{Config: config.String(), PlanOnly: true, ExpectError: Phrases("Error")})
	for _, r := range refusals {
		h.ExpectDiagnostic(append([]string{phase, "error"}, r.says...)...)
	}
}
