package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

func tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke the tokens of users and nodes",
		Long: `Create, list and revoke the tokens of users and nodes.

These commands need an administrator's token, such as the file named token in the
server's data directory.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("say what to do: create, list or revoke") },
	}
	cmd.AddCommand(tokenCreateCommand(), tokenListCommand(), tokenRevokeCommand())
	return cmd
}

func tokenCreateCommand() *cobra.Command {
	var (
		wanted    api.Token
		expiresIn time.Duration
		expiresAt string
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "create {--user NAME | --node NAME}",
		Short: "Make a token and print it, once",
		Example: `  rmserver token create --user ana --groups etl,ops --expires-in 90d > ana.token
  rmserver token create --node worker1 > worker1.token`,
		Args: cobra.NoArgs,
	}, func(ctx context.Context, s *session, _ []string) error {
		if err := s.require(ctx, api.FeatureTokens, "create a token"); err != nil {
			return err
		}
		secret, t, err := s.CreateToken(ctx, wanted)
		if err != nil {
			return err
		}
		s.out.result(struct {
			api.Token
			Secret string `json:"secret"`
		}{t, secret}, func() {
			s.out.printf("%s\n", secret)
			s.log.printf("rmserver: made token %s for %s; the server keeps only its hash, so it cannot be shown again\n",
				t.ID, tokenOwner(t))
		})
		return nil
	})
	flags := cmd.Flags()
	user := flags.Lookup("user")
	user.Usage = "the `name` of the user that it is for"
	flags.StringSliceVar(&wanted.Groups, "groups", nil, "the user's `groups` for ACLs and queue mappings, the primary one first")
	flags.BoolVar(&wanted.Admin, "admin", false, "make the user an administrator of the cluster")
	flags.StringVar(&wanted.Node, "node", "", "the `name` of the node that it is for")
	flags.StringVar(&wanted.Note, "note", "", "`text` that identifies it in the list")
	durationVar(cmd, &expiresIn, "expires-in", 0, "how long it works, such as 90d (default: until it is revoked)")
	flags.Lookup("expires-in").DefValue = "0"
	flags.StringVar(&expiresAt, "expires-at", "", "the `timestamp` at which it stops working, such as 2030-01-31T18:00:00Z")
	cmd.MarkFlagsMutuallyExclusive("expires-in", "expires-at")

	cmd.PreRunE = func(*cobra.Command, []string) error {
		if expiresIn != 0 {
			wanted.ExpiryTime = time.Now().Add(expiresIn).UnixMilli()
		} else if flags.Changed("expires-at") {
			at, err := api.ParseInstant(expiresAt)
			if err != nil {
				return usagef("--expires-at: %w", err)
			}
			wanted.ExpiryTime = max(at.UnixMilli(), 1) // 0 would be never
		}
		// Here --user names the token's owner, not the user to act as.
		wanted.User = user.Value.String()
		if (wanted.User == "") == (wanted.Node == "") {
			return usagef("a token is for one user or one node; give either --user or --node")
		}
		return user.Value.Set("")
	}
	return cmd
}

func tokenListCommand() *cobra.Command {
	var all bool
	cmd := clientCommand(&cobra.Command{
		Use: "list", Short: "List the tokens that work", Args: cobra.NoArgs,
	}, func(ctx context.Context, s *session, _ []string) error {
		if err := s.require(ctx, api.FeatureTokens, "list tokens"); err != nil {
			return err
		}
		tokens, err := s.Tokens(ctx)
		if err != nil {
			return err
		}
		tokens = slices.DeleteFunc(tokens, func(t api.Token) bool { return !all && tokenState(t) != activeToken })
		s.out.result(orEmpty(tokens), func() { printTokens(s.out, tokens) })
		return nil
	})
	cmd.Flags().BoolVar(&all, "all", false, "also those that have recently expired or been revoked")
	return cmd
}

func printTokens(out *printer, tokens []api.Token) {
	if len(tokens) == 0 {
		out.printf("Only the server's own token works. To make another: rmserver token create --user NAME\n")
		return
	}
	timestamp := func(ms int64) string {
		if ms == 0 {
			return "never"
		}
		return time.UnixMilli(ms).UTC().Format(time.RFC3339)
	}
	var rows [][]any
	for _, t := range tokens {
		rows = append(rows, []any{
			t.ID, tokenOwner(t), orDash(join(t.Groups, ",")), tokenState(t),
			timestamp(t.CreatedTime), timestamp(t.ExpiryTime), orDash(t.Note),
		})
	}
	out.table([]string{"ID", "FOR", "GROUPS", "STATE", "CREATED", "EXPIRES", "NOTE"}, rows)
}

func tokenRevokeCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: "revoke ID", Short: "End a token at once; what its user has started goes on", Args: cobra.ExactArgs(1),

		ValidArgsFunction: tokenIDs.complete,
		Annotations:       map[string]string{notFoundHint: "rmserver token list"},
	}, func(ctx context.Context, s *session, args []string) error {
		if err := s.require(ctx, api.FeatureTokens, "revoke a token"); err != nil {
			return err
		}
		t, err := s.RevokeToken(ctx, args[0])
		if err == nil {
			s.out.result(t, func() { s.out.printf("Token %s of %s is revoked.\n", t.ID, tokenOwner(t)) })
		}
		return err
	})
}

var tokenIDs completer = func(ctx context.Context, c *client.Client) (ids []cobra.Completion, err error) {
	tokens, err := c.Tokens(ctx)
	for _, t := range tokens {
		if tokenState(t) == activeToken {
			ids = append(ids, cobra.CompletionWithDesc(escapeControls(t.ID), escapeControls(tokenOwner(t))))
		}
	}
	return ids, err
}

func tokenOwner(t api.Token) string {
	switch {
	case t.Node != "":
		return "node " + t.Node
	case t.Admin:
		return "administrator " + t.User
	}
	return "user " + t.User
}

var activeToken = styledText{green, "active"}

func tokenState(t api.Token) styledText {
	switch {
	case t.RevokedTime != 0:
		return styledText{red, "revoked"}
	case t.ExpiryTime != 0 && t.ExpiryTime <= time.Now().UnixMilli():
		return styledText{yellow, "expired"}
	}
	return activeToken
}
