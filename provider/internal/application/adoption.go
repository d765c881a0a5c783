package application

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Terraform does not tell Create whether it replaces something, and an ended
// application cannot be marked as given up. So Create looks at the newest
// application with the key, and adopts it unless there is evidence that another
// run is meant:
//
//   - its job tag differs: the launch settings or the triggers were edited;
//   - this apply has destroyed it, or a later one: -replace, or a taint;
//   - it was killed, which is what a destroy leaves of a live application.

// The tags of an application with an adoption_key. Servers store them, so
// neither they nor what [Model.jobTag] hashes may ever change.
const (
	keyTagPrefix = "terraform-key:"
	jobTagPrefix = "terraform-job:"
)

func isAdoptionTag(tag string) bool {
	tag = strings.ToLower(tag)
	return strings.HasPrefix(tag, keyTagPrefix) || strings.HasPrefix(tag, jobTagPrefix)
}

// adoptionKeyIn returns the key among an application's tags, or "".
func adoptionKeyIn(tags []string) string {
	for _, tag := range tags {
		if key, ok := strings.CutPrefix(tag, keyTagPrefix); ok {
			return key
		}
	}
	return ""
}

func validateAdoptionKey(key string) error {
	const longest = 200
	if len(key) > longest || api.ValidateTag(key) != nil {
		return fmt.Errorf("%q cannot be a key; use 1 to %d bytes without commas, control characters or surrounding spaces", key, longest)
	}
	return nil
}

func validateOwnTag(tag string) error {
	if isAdoptionTag(tag) {
		return errors.New("tags that start with " + keyTagPrefix + " or " + jobTagPrefix + " belong to adoption_key; set that, or choose another tag")
	}
	return nil
}

func tagsOf(app api.App) []string {
	return strings.FieldsFunc(app.Tags, func(r rune) bool { return r == ',' })
}

func (m *Model) keyTag() string {
	return keyTagPrefix + strings.ToLower(m.AdoptionKey.ValueString())
}

// jobTag is equal for two configurations exactly if [Model.launchChanges]
// finds nothing between them, but that the letter case of type counts. The secrets have no part in it.
func (m *Model) jobTag() string {
	s := m.Submission("")
	for i, tag := range s.Tags.Tag {
		s.Tags.Tag[i] = strings.ToLower(tag)
	}
	slices.Sort(s.Tags.Tag)
	job := []any{
		s.Name, s.Type, s.Launch.Commands.Command, tfutil.MapEntries(m.Environment), tfutil.MapEntries(m.Files), s.Instances, s.Size.MemoryMB, s.Size.VCores,
		s.MaxAttempts, []string(slices.Compact(s.Tags.Tag)), s.NodeLabel, s.Locality.Nodes, s.Locality.Racks, s.Master,
		tfutil.MapEntries(m.Triggers), m.SecretsVersion.ValueInt64Pointer(),
	}
	if len(s.Launch.LocalResources) > 0 {
		job = append(job, s.Launch.LocalResources)
	}
	data, _ := json.Marshal(job) // strings and numbers always encode
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%s%x", jobTagPrefix, sum[:12])
}

// adoptionLedger is what one run of Terraform has done with each key tag. Both
// halves of a replacement go through the same provider process, and so meet here.
type adoptionLedger struct {
	mu       sync.Mutex
	reserved map[string]bool      // keys that a Create has used
	released map[string]api.AppID // the newest application that a Delete has given up
	adopted  map[api.AppID]bool
}

// reserve reports whether no other resource has been created with the key.
func (l *adoptionLedger) reserve(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reserved == nil {
		l.reserved = map[string]bool{}
	}
	taken := l.reserved[key]
	l.reserved[key] = true
	return !taken
}

// adopt reports whether the application has not been released, and then keeps it from that.
func (l *adoptionLedger) adopt(key string, id api.AppID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if id.Compare(l.released[key]) <= 0 {
		return false
	}
	if l.adopted == nil {
		l.adopted = map[api.AppID]bool{}
	}
	l.adopted[id] = true
	return true
}

// release reports whether the application has not been adopted, and then keeps it from that.
func (l *adoptionLedger) release(key string, id api.AppID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.adopted[id] {
		return false
	}
	if l.released == nil {
		l.released = map[string]api.AppID{}
	}
	if id.Compare(l.released[key]) > 0 {
		l.released[key] = id
	}
	return true
}

// wasReleased reports whether this run has given the application up.
func (l *adoptionLedger) wasReleased(key string, id api.AppID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return id.Compare(l.released[key]) <= 0
}

func parsedAppID(id string) api.AppID {
	parsed, _ := api.ParseAppID(id) // it comes from the server
	return parsed
}

// adoptable returns the applications with a key's tag. Anyone can set a tag, so the
// holder of a personal token is offered only their own.
func (c *Connection) adoptable(ctx context.Context, keyTag string) ([]api.App, error) {
	apps, err := c.Apps(ctx, api.AppFilter{Tags: []string{keyTag}})
	if len(apps) == 0 {
		return nil, err
	}
	if info, err := c.ServerInfo(ctx); err != nil {
		return nil, err
	} else if len(info.Features) == 0 { // Hadoop does not say who calls
		return apps, nil
	}
	me, err := c.Caller(ctx)
	if err != nil && api.CodeOf(err) != api.CodeNoRoute {
		return nil, err
	}
	return slices.DeleteFunc(apps, func(a api.App) bool { return me.TokenID != "" && a.User != me.User }), nil
}

// findOrphan returns the application that an earlier apply submitted for m and did not get to record.
func (r *ApplicationResource) findOrphan(ctx context.Context, m *Model, diags *diag.Diagnostics) (api.App, bool) {
	if !tfutil.IsSet(m.AdoptionKey) {
		return api.App{}, false
	}
	at, key, ledger := path.Root("adoption_key"), m.keyTag(), &r.Conn.adoptions
	if !ledger.reserve(key) {
		diags.AddAttributeError(at, "The adoption key is used twice",
			fmt.Sprintf("Another yarn_application of this apply has the key %s, and one could take the other's application.\n\n"+
				"Give each its own key, for example by including each.key or count.index.", m.AdoptionKey))
		return api.App{}, false
	}
	apps, err := r.Conn.adoptable(ctx, key)
	if err != nil {
		diags.Append(tfutil.APIErrorAt(at, "Cannot look for an application to adopt", err))
	}
	if len(apps) == 0 {
		return api.App{}, false
	}
	app := slices.MaxFunc(apps, func(a, b api.App) int { return parsedAppID(a.ID).Compare(parsedAppID(b.ID)) })
	id := parsedAppID(app.ID)
	if !slices.Contains(tagsOf(app), m.jobTag()) {
		if !app.State.Ended() && !ledger.wasReleased(key, id) {
			diags.AddAttributeWarning(at, "The earlier "+app.ID+" is still live",
				fmt.Sprintf("%s has the key %s but other launch settings or triggers, so a new application is submitted beside it.\n\n"+
					"Unless this apply replaces it, no state may hold it: kill it if it is not wanted.", app.ID, m.AdoptionKey))
		}
		return api.App{}, false
	}
	if !app.State.Ended() || endReason(app) != api.EndKilled {
		return app, ledger.adopt(key, id)
	}
	if !ledger.wasReleased(key, id) {
		diags.AddAttributeWarning(at, "The job of "+app.ID+" runs again",
			fmt.Sprintf("%s has the key %s, but it was killed, as a destroy would have done, so a new application is submitted. "+
				"Whatever it did before the kill may be done twice.", app.ID, m.AdoptionKey))
	}
	return api.App{}, false
}

// takeOver gives an orphan the settings that can change in place, which may have been edited since its submission.
func (r *ApplicationResource) takeOver(ctx context.Context, m *Model, app api.App, diags *diag.Diagnostics) privateState {
	// The id is in the summary, because Terraform shows only one of the warnings that share theirs.
	diags.AddAttributeWarning(path.Root("adoption_key"), "Adopted "+app.ID,
		fmt.Sprintf("%s was submitted at %s with the key %s and is %s, so nothing was submitted now.\n\n"+
			"To run the job anew, change triggers.",
			app.ID, tfutil.TimestampOfMillis(app.StartedTime).ValueString(), m.AdoptionKey, app.State))
	var memo privateState
	if app.State.Ended() {
		return memo
	}
	// If the same queue was asked for then, it is where a mapping put it.
	if s, err := r.Conn.Submission(ctx, app.ID); err == nil && s.Queue == m.Queue.ValueString() {
		memo.Queue = requestedVsActual[string]{s.Queue, app.Queue}
	}
	found := *m
	found.observeDrift(app, memo)
	if tfutil.SameDuration(found.Lifetime.ValueString(), m.Lifetime.ValueString()) {
		found.Lifetime = m.Lifetime
	}
	r.change(ctx, app, m, &found, &memo, diags)
	return memo
}

func adoptedAgain(id string) diag.Diagnostic {
	return diag.NewWarningDiagnostic("The job of "+id+" was not run anew",
		fmt.Sprintf("This apply adopted %s by its key before it came to destroy the resource that held it, as happens under "+
			"create_before_destroy. The application is left as it is.\n\nTo run the job anew, change triggers.", id))
}
