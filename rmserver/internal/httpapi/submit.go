package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func (s *server) newApplication(*http.Request) (any, error) {
	return api.NewApplication{ID: s.Manager.NewID().String(), Largest: api.Resource(s.Manager.Terms().Largest)}, nil
}

// submission is the body of POST /apps, with the fields of Hadoop's that rmserver lacks.
type submission struct {
	api.Submission
	Launch struct {
		api.Launch
		ServiceData any `json:"service-data"`
		Credentials any `json:"credentials"`
		ACLs        any `json:"application-acls"`
	} `json:"am-container-spec"`

	AMLabel        string `json:"am-container-node-label-expression"`
	Unmanaged      any    `json:"unmanaged-AM"`
	KeepContainers any    `json:"keep-containers-across-application-attempts"`
	Reservation    any    `json:"reservation-id"`
	FailureWindow  any    `json:"attempt-failures-validity-interval"`
	// These make no difference here.
	CancelTokens   any `json:"cancel-tokens-when-complete"`
	LogAggregation any `json:"log-aggregation-context"`
	Blacklisting   any `json:"am-black-listing-requests"`
}

// checkSupported refuses what rmserver would otherwise have to ignore.
func (b *submission) checkSupported() error {
	for _, f := range []struct {
		name   string
		value  any
		remedy string
	}{
		{"am-container-spec.service-data", b.Launch.ServiceData, "leave it out"},
		{"am-container-spec.credentials", b.Launch.Credentials, "leave them out"},
		{"am-container-spec.application-acls", b.Launch.ACLs, "leave them out"},
		{"unmanaged-AM", b.Unmanaged, "let the cluster start the master"},
		{"keep-containers-across-application-attempts", b.KeepContainers, "leave it out"},
		{"reservation-id", b.Reservation, "leave it out"},
		{"attempt-failures-validity-interval", b.FailureWindow, "leave it out; every failed attempt counts"},
		{"am-container-node-label-expression", b.AMLabel != "" && b.AMLabel != b.NodeLabel, "use app-node-label-expression"},
	} {
		if !unset(f.value) {
			return api.Errorf(api.CodeUnsupported, f.name, "rmserver does not support this; %s", f.remedy)
		}
	}
	return checkFetchable("am-container-spec", b.Launch.Launch)
}

// unset reports whether a JSON value says no more than its absence would.
func unset(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, field := range v {
			if !unset(field) {
				return false
			}
		}
		return true
	case []any:
		return len(v) == 0
	case float64:
		return v <= 0
	}
	return value == nil || value == false || value == "" || value == "false"
}

func (s *server) submit(r *http.Request) (any, error) {
	body := submission{Submission: api.Submission{Instances: 1, Size: api.Size{VCores: 1}}}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	body.Submission.Launch = body.Launch.Launch
	if body.Instances == 0 {
		return nil, invalid("instances", "0 would run nothing; give 1 to %d, or leave it out", api.MaxInstances)
	}
	if err := cmp.Or(body.Validate(), body.checkSupported()); err != nil {
		return nil, err
	}
	by := s.actor(r)
	spec := specOf(&body.Submission, by.User)
	if spec.ID.Cluster == 0 || spec.ID.Seq == 0 || !s.Manager.MayHaveIssued(spec.ID) {
		return nil, invalid("application-id", "this server has not issued %v; get an id from POST %s/apps/new-application", spec.ID, api.BasePath)
	}

	_, err := audited(s, r, "application.submit", appSubject(spec.ID), cluster.SubmitAs(by, spec))
	if errors.Is(err, cluster.ErrIDUsed) {
		err = s.checkRepeat(spec)
	}
	return response(func(w http.ResponseWriter) {
		w.Header().Set("Location", link(r, "/apps/"+spec.ID.String()))
		w.WriteHeader(http.StatusAccepted)
	}), err
}

// checkRepeat accepts a submission that is the same as the one under its id. Secrets
// are left out: they may be gone, and the answer must not confirm a guess.
func (s *server) checkRepeat(spec *record.Spec) error {
	stored, err := s.Store.Spec(spec.ID)
	if err != nil {
		return err
	}
	if stored == nil {
		return api.Errorf(api.CodeIDExpired, "application-id",
			"%v is too old to tell whether it ran, so it is not run now; to run the command, get a new id", spec.ID)
	}
	// Storing turns what is empty into what is absent, so the repeat goes the same way.
	again := &record.Spec{ID: spec.ID}
	data, err := json.Marshal(spec.WithoutSecrets())
	if err = errors.Join(err, json.Unmarshal(data, again)); err != nil || reflect.DeepEqual(stored.WithoutSecrets(), again) {
		return err
	}
	return api.Errorf(api.CodeConflict, "application-id", "%v was submitted with another body or by another user; get a new id", spec.ID)
}

// specOf turns a valid submission into its record. Equal submissions give equal records.
func specOf(sub *api.Submission, user string) *record.Spec {
	id, _ := api.ParseAppID(sub.ID)
	spec := &record.Spec{
		ID: id, User: user, Name: sub.Name, Type: sub.Type, Queue: sub.Queue, Priority: sub.Priority,
		Launch: cluster.LaunchRecord(sub.Launch), Size: record.Size(sub.Size), Instances: max(sub.Instances, 1),
		GraceMs: asMs(sub.GraceSeconds),
		Master:  sub.Master, MaxAttempts: max(sub.MaxAttempts, 1), Label: sub.NodeLabel, Locality: record.Locality(sub.Locality),
	}
	for _, tag := range sub.Tags.Tag {
		spec.Tags = append(spec.Tags, strings.ToLower(tag))
	}
	slices.Sort(spec.Tags)
	spec.Tags = slices.Compact(spec.Tags)
	for _, t := range sub.Timeouts.Timeout {
		switch limit, _ := limitOf(t, ""); typeOf(t) {
		case api.Lifetime:
			spec.Lifetime = &limit
		case api.QueueTime:
			spec.QueueLimitMs = limit.TotalMs
		case api.RunTime:
			spec.RunLimitMs = limit.TotalMs
		}
	}
	return spec
}

func (s *server) getSubmission(r *http.Request) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	spec, err := s.Store.Spec(id)
	if spec == nil {
		return nil, cmp.Or(err, noSuchApp(id))
	}
	sub := wireSubmission(spec)
	sub.ID = id.String()
	return object{"submission": sub}, nil
}

// wireSubmission returns all of a spec but its id and its secrets.
func wireSubmission(spec *record.Spec) api.Submission {
	sub := api.Submission{
		GraceSeconds: asSeconds(spec.GraceMs), Name: spec.Name, Type: spec.Type, Queue: spec.Queue, Priority: spec.Priority,
		Tags: api.Tags{Tag: spec.Tags}, Launch: wireLaunch(&spec.Launch), Size: api.Size(spec.Size), MaxAttempts: spec.MaxAttempts,
		NodeLabel: spec.Label, Instances: spec.Instances, Master: spec.Master, Locality: api.Locality(spec.Locality),
	}
	if limit := spec.Lifetime; limit != nil {
		t := api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: api.Unlimited}
		if limit.At != 0 {
			t.ExpiryTime = api.FormatInstant(time.UnixMilli(limit.At))
		} else if limit.TotalMs != 0 {
			t.ExpiryTime, t.TotalSeconds = "", asSeconds(&limit.TotalMs)
		}
		sub.Timeouts.Timeout = []api.TimeoutSetting{t}
	}
	if spec.QueueLimitMs != 0 {
		sub.Timeouts.Timeout = append(sub.Timeouts.Timeout, api.TimeoutSetting{Type: api.QueueTime, TotalSeconds: asSeconds(&spec.QueueLimitMs)})
	}
	if spec.RunLimitMs != 0 {
		sub.Timeouts.Timeout = append(sub.Timeouts.Timeout, api.TimeoutSetting{Type: api.RunTime, TotalSeconds: asSeconds(&spec.RunLimitMs)})
	}
	return sub
}

// wireLaunch leaves the secrets out.
func wireLaunch(l *record.Launch) api.Launch {
	return api.Launch{Commands: api.Commands{Command: l.Command}, Environment: l.Environment, Files: l.Files, LocalResources: wireResources(l.Resources)}
}

// link returns the address of a route as the caller reached the server.
func link(r *http.Request, path string) string { return origin(r) + api.BasePath + path }
