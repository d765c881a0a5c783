package transport

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/textfile"
)

const delegationHeader = "X-Hadoop-Delegation-Token"

// credential is a header that goes with every request to an endpoint. Kerberos is
// not one, since it needs a new header each time: see [Config.Negotiate].
type credential struct {
	name          string // for messages
	header, value string
	secrets       []string
}

func readCredential(cfg Config) (credential, error) {
	if kinds := cfg.Credentials(); len(kinds) > 1 {
		return credential{}, fmt.Errorf("%s are given together; keep the one that this cluster takes", strings.Join(kinds, " and "))
	}
	switch {
	case cfg.Token+cfg.TokenFile != "":
		token, err := readToken("token", cfg.Token, cfg.TokenFile, "rmserver's data directory, where the file is named token")
		if token == "" {
			return credential{}, err
		}
		return credential{"token", "Authorization", "Bearer " + token, []string{token}}, nil
	case cfg.DelegationToken+cfg.DelegationTokenFile != "":
		token, err := readToken("delegation token", cfg.DelegationToken, cfg.DelegationTokenFile,
			`the field "token" of Hadoop's reply to POST /delegation-token`)
		return credential{"delegation token", delegationHeader, token, []string{token}}, err
	case cfg.Password+cfg.PasswordFile != "":
		return readPassword(cfg)
	}
	return credential{}, nil
}

func readToken(name, token, file, origin string) (string, error) {
	token, err := readSecret(name, token, file)
	if err != nil {
		return "", fmt.Errorf("%w; copy it from %s", err, origin)
	}
	token = strings.TrimSpace(api.UnixText(token)) // it may come from Terraform's file()
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("the %s holds spaces or characters that no token has; copy it again from %s", name, origin)
	}
	return token, nil
}

func readPassword(cfg Config) (credential, error) {
	if cfg.User == "" || strings.Contains(cfg.User, ":") {
		return credential{}, errors.New("a password needs the name of its user, without a colon; set user or YARN_USER")
	}
	password, err := readSecret("password", cfg.Password, cfg.PasswordFile)
	encoded := base64.StdEncoding.EncodeToString([]byte(cfg.User + ":" + password))
	return credential{"password", "Authorization", "Basic " + encoded, []string{encoded, password}}, err
}

// readSecret returns text, or else the secret in file.
func readSecret(name, text, file string) (string, error) {
	if text != "" {
		return text, nil
	}
	text, err := textfile.ReadSecret(file)
	if err != nil {
		return "", fmt.Errorf("cannot read the %s: %w", name, err)
	}
	if strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("the %s file %s is empty", name, file)
	}
	return text, nil
}
