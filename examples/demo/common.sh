# What the demos share: a Terraform that finds the provider just built, working in $tmp/work.
# make sets BIN, the directory with both binaries, and TERRAFORM, the CLI. The caller sets endpoint
# and token_file, and removes $tmp on EXIT.
: "${BIN:?is the directory with rmserver and terraform-provider-yarn; run make demo}"
: "${TERRAFORM:?is the path of terraform or tofu; run make demo}"

bin=$(cd "$BIN" && pwd)
tmp=$(mktemp -d)

heading() { printf '\n== %s\n\n' "$*"; }
indent() { awk '{ print "   " $0 }'; }

fail() {
	printf '\nThe demo failed: %s\n' "$*" >&2
	exit 1
}

# The CLI gets its own home and configuration, and none of the user's variables.
tf() {
	env -i PATH="$PATH" HOME="$tmp" TF_CLI_CONFIG_FILE="$tmp/cli.tfrc" TF_IN_AUTOMATION=1 TF_INPUT=0 CHECKPOINT_DISABLE=1 \
		YARN_ENDPOINTS="${endpoint-}" YARN_TOKEN_FILE="${token_file-}" "$TERRAFORM" -chdir="$tmp/work" "$@"
}

# quietly runs the CLI and shows its output only if it fails.
quietly() {
	tf "$@" >"$tmp/tf.log" 2>&1 || fail "$1 said: $(cat "$tmp/tf.log")"
}

show() { tf output -raw "$1" | indent; }

trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 141' PIPE
trap 'exit 143' TERM

# install_provider lets init find the provider.
install_provider() {
	printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' "$tmp/mirror" >"$tmp/cli.tfrc"
	platform=$(tf version | sed -n 's/^on //p')
	for host in registry.terraform.io registry.opentofu.org; do
		mkdir -p "$tmp/mirror/$host/yarnform/yarn/0.0.1/$platform"
		cp "$bin/terraform-provider-yarn" "$tmp/mirror/$host/yarnform/yarn/0.0.1/$platform"
	done
}
