package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// stringSetting is an attribute of the provider block that is copied unchanged to a field of [client.Config].
type stringSetting struct {
	name        string
	field       *string
	description string
}

var (
	// credentialAttributes exclude each other.
	credentialAttributes = []string{
		"token", "token_file", "password", "password_file", "delegation_token", "delegation_token_file", "kerberos_keytab",
		"kerberos_ticket_cache",
	}
	secretAttributes = []string{"token", "password", "delegation_token", "proxy"}
)

func stringSettings(cfg *client.Config) []stringSetting {
	return []stringSetting{
		{
			"hadoop_conf_dir", &cfg.HadoopConfDir,
			"The directory of Hadoop's configuration. Its `yarn-site.xml` gives the addresses, if there are no `endpoints`. " +
				"The launchers of Spark, Flink and MapReduce need it for Hadoop in any case, and never for rmserver.",
		},
		{"base_path", &cfg.BasePath, "What a gateway serves in place of `/ws/v1`. For Knox, `/gateway/TOPOLOGY/resourcemanager/v1`."},
		{"csrf_header", &cfg.CSRFHeader, "The header that Hadoop's CSRF filter asks for. Defaults to `X-XSRF-Header`."},

		{
			"user", &cfg.User,
			"The user to act as, who owns the applications that are submitted. Defaults to the server's choice, which for a token " +
				"or ticket is its owner.",
		},
		{"token", &cfg.Token, "A bearer token, for rmserver or a gateway."},
		{"token_file", &cfg.TokenFile, "A file that holds the bearer token. rmserver writes one named `token` in its data directory."},
		{"password", &cfg.Password, "The password of `user`, for a gateway with basic authentication."},
		{"password_file", &cfg.PasswordFile, "A file that holds the password."},
		{"delegation_token", &cfg.DelegationToken, "A delegation token of Hadoop's ResourceManager."},
		{"delegation_token_file", &cfg.DelegationTokenFile, "A file that holds the delegation token as text."},

		{"kerberos_keytab", &cfg.KerberosKeytab, "A keytab file to log in from."},
		{"kerberos_principal", &cfg.KerberosPrincipal, "The principal to log in as. Needed only if the keytab holds several."},
		{
			"kerberos_ticket_cache", &cfg.KerberosTicketCache,
			"A ticket cache file. With no other credential, defaults to the one that `kinit` writes.",
		},
		{"kerberos_config", &cfg.KerberosConfig, "The path of `krb5.conf`. Defaults to `KRB5_CONFIG`, and then to `/etc/krb5.conf`."},
		{
			"kerberos_service_principal", &cfg.KerberosServicePrincipal,
			"The principal of the endpoints. Defaults to `HTTP/_HOST`, where `_HOST` is an endpoint's host.",
		},

		{"ca_file", &cfg.CAFile, "A PEM file with the certificate authorities to trust in place of the system's."},
		{"client_cert_file", &cfg.ClientCertFile, "A PEM file with the certificate to show to a server that asks for one."},
		{"client_key_file", &cfg.ClientKeyFile, "A PEM file with that certificate's key, unless `client_cert_file` holds it too."},
		{"proxy", &cfg.Proxy, "The URL of an `http`, `https` or `socks5` proxy. Defaults to `HTTPS_PROXY` or `HTTP_PROXY`."},
		{
			"no_proxy", &cfg.NoProxy,
			"The hosts, domains and networks to reach without the proxy, separated by commas, or `*` for all. Defaults to `NO_PROXY`.",
		},
	}
}

// homeSettings are the attributes that say where the frameworks are installed.
var homeSettings = []struct {
	name        string
	framework   launcher.Framework
	description string
}{
	{"spark_home", launcher.Spark, "The directory that holds `bin/spark-submit`. Defaults to `SPARK_HOME`, and then `PATH` is searched."},
	{"flink_home", launcher.Flink, "The directory that holds `bin/flink`. Defaults to `FLINK_HOME`, and then `PATH` is searched."},
	{"hadoop_home", launcher.MapReduce, "The directory that holds `bin/hadoop`, for MapReduce and Flink. Defaults to `HADOOP_HOME`, and then `PATH` is searched."},
}

func providerAttributes() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{
		"endpoints": schema.ListAttribute{
			MarkdownDescription: "The addresses of all the cluster's resource managers, such as `http://127.0.0.1:8088`. " +
				"Requests go to the active one. There is no default address.",
			ElementType: types.StringType,
			Optional:    true,
			Validators: []validator.List{
				listvalidator.SizeAtLeast(1),
				listvalidator.NoNullValues(),
				listvalidator.ValueStringsAre(tfutil.CheckedBy(client.ValidateEndpoint)),
			},
		},
		"failover_timeout": schema.StringAttribute{
			MarkdownDescription: "How long a request waits for a resource manager to become active. " +
				"Without it, a request waits 2 minutes if a standby answers, and about 9 seconds if nothing does.",
			CustomType: tfutil.DurationType{},
			Optional:   true,
			Validators: []validator.String{tfutil.CheckedBy(tfutil.ValidateFinite)},
		},
		"kerberos_node_hosts": schema.ListAttribute{
			MarkdownDescription: "The NodeManagers that may be shown a Kerberos ticket when logs are read, as host names or " +
				"patterns such as `*.example.com`.",
			ElementType: types.StringType,
			Optional:    true,
			Validators:  []validator.List{listvalidator.NoNullValues()},
		},
	}
	for _, setting := range stringSettings(&client.Config{}) {
		a := schema.StringAttribute{
			MarkdownDescription: setting.description,
			Optional:            true,
			Sensitive:           slices.Contains(secretAttributes, setting.name),
		}
		if i := slices.Index(credentialAttributes, setting.name); i >= 0 {
			for _, other := range credentialAttributes[i+1:] {
				a.Validators = append(a.Validators, stringvalidator.ConflictsWith(path.MatchRoot(other)))
			}
		}
		attributes[setting.name] = a
	}
	for _, setting := range homeSettings {
		attributes[setting.name] = schema.StringAttribute{MarkdownDescription: setting.description, Optional: true}
	}
	return attributes
}

// clientConfig reads a provider block whose values are all known.
func clientConfig(ctx context.Context, block tfsdk.Config, diags *diag.Diagnostics) (cfg client.Config) {
	read := func(name string, into any) { diags.Append(block.GetAttribute(ctx, path.Root(name), into)...) }
	for _, setting := range stringSettings(&cfg) {
		var value types.String
		read(setting.name, &value)
		*setting.field = value.ValueString()
	}
	var timeout tfutil.Duration
	read("failover_timeout", &timeout)
	cfg.FailoverTimeout = timeout.Parsed()
	read("endpoints", &cfg.Endpoints)
	read("kerberos_node_hosts", &cfg.KerberosNodeHosts)
	return cfg
}

// launcherHomes reads a provider block whose values are all known.
func launcherHomes(ctx context.Context, block tfsdk.Config, diags *diag.Diagnostics) launcher.Homes {
	homes := launcher.Homes{}
	for _, setting := range homeSettings {
		var value types.String
		diags.Append(block.GetAttribute(ctx, path.Root(setting.name), &value)...)
		homes[setting.framework] = value.ValueString()
	}
	return homes
}

// unknownAttributes returns the names of the block's attributes that are not fully known, sorted.
func unknownAttributes(ctx context.Context, block tfsdk.Config, diags *diag.Diagnostics) []string {
	var unknown []string
	for name, value := range tfutil.GetAttributes(ctx, block, diags) {
		if !tfutil.IsFullyKnown(ctx, value) {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	return unknown
}
