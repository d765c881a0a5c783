# `make help` lists the targets. These variables change what they do:
#
#   TERRAFORM=tofu   the CLI for test and demo; see .scripts/with-terraform
#   RACE=1           run make test under the race detector, as CI does; needs a C compiler
#   TESTFLAGS=-v     more flags for go test
#   BASELINE=FILE    an earlier rmserver, which make bench compares with this one
#   BINDIR=DIR       where install puts the binaries; by default where go install would
#
# test-all, docs, lint and check-release install their programs with micromamba or Go, unless
# variables name them; see .scripts/pinned-cli.

# A plain init ignores a version with a suffix such as -dev.
VERSION   ?= 0.1.0
BENCH     ?= $(if $(BASELINE),AgainstHadoop,.)
FUZZTIME  ?= 30s
RACE      ?= $(if $(CI),1)
BINDIR    ?= $(or $(shell go env GOBIN),$(shell go env GOPATH | cut -d: -f1)/bin)
PLUGINDIR ?= $(HOME)/.terraform.d/plugins

# This is built outside go.mod, so that nobody who imports the module inherits its dependencies.
tfplugindocs_version := v0.25.0
tfplugindocs         := bin/tools/tfplugindocs-$(tfplugindocs_version)/tfplugindocs

# All targets then share one build cache, except under the race detector.
export CGO_ENABLED := 0

provider       := terraform-provider-yarn
with_terraform := sh .scripts/with-terraform
go_build        = go build -ldflags "-s -w -X main.version=$(VERSION)"
# Results are never cached: the cache does not see the programs that tests build and run.
# Vetting is left to lint.
test_flags      = -count=1 -vet=off -timeout=45m $(TESTFLAGS)
# Only one package knows the flag -baseline.
bench_packages  = $(if $(BASELINE),./rmserver/internal/test/bench -baseline "$(abspath $(BASELINE))",./...)

.PHONY: build install demo demo-spark demo-hadoop test test-all bench fuzz check-release docs screenshot lint clean help
.NOTPARALLEL:

build: ## Write bin/rmserver and bin/terraform-provider-yarn
	$(go_build) -o bin/rmserver ./rmserver
	$(go_build) -o bin/$(provider) .

install: build ## Install both, so that terraform init and tofu init find the provider
	mkdir -p "$(BINDIR)"
	install bin/rmserver bin/$(provider) "$(BINDIR)"
	@set -e; for host in registry.terraform.io registry.opentofu.org; do \
		dir="$(PLUGINDIR)/$$host/yarnform/yarn/$(VERSION)/$$(go env GOOS)_$$(go env GOARCH)"; \
		mkdir -p "$$dir"; \
		install bin/$(provider) "$$dir/$(provider)_v$(VERSION)"; \
		echo "Installed the provider in $$dir"; \
	done
	@echo "Where you ran init with an earlier build, delete .terraform.lock.hcl and run init again."
	@command -v rmserver >/dev/null || echo "Add $(BINDIR) to PATH to run rmserver."

demo: build ## Run examples/demo against a private rmserver
	BIN="$(CURDIR)/bin" $(with_terraform) sh examples/demo/run.sh

demo-spark: build ## Run examples/spark against a private rmserver; needs Java 17 and Python, and fetches pyspark
	BIN="$(CURDIR)/bin" $(with_terraform) sh examples/demo/spark.sh

demo-hadoop: build ## Run the quick start against real Hadoop; needs Java 17 and Maven
	$(go_build) -o bin/localyarn ./rmserver/conformance/localyarn
	BIN="$(CURDIR)/bin" TZ=UTC $(with_terraform) bin/localyarn sh examples/demo/hadoop.sh

test: ## Run the unit, scenario and Terraform acceptance tests; needs only Go and make
	$(with_terraform) $(if $(filter 1,$(RACE)),env CGO_ENABLED=1 go test -race,go test) $(test_flags) ./...

test-all: test ## Add the oldest and newest Terraform, OpenTofu, and the tests that need more than Go
	sh .scripts/extra-tests $(test_flags)

bench: ## Run the benchmarks that match BENCH, by default all; needs Linux, root, Java 17, Maven, Python and etcd
	$(with_terraform) go test -tags all -run '^$$' -bench '$(BENCH)' -benchtime 1x -p 1 -timeout=2h $(bench_packages) $(TESTFLAGS)

fuzz: ## Run each fuzz test for FUZZTIME
	sh .scripts/fuzz $(FUZZTIME)

check-release: ## Build a release for every platform, install it elsewhere, and run the quick start
	sh .scripts/check-release $(VERSION)

docs: $(tfplugindocs) ## Regenerate docs/ from the schema, templates/ and examples/
	$(go_build) -o bin/$(provider) .
	sh .scripts/provider-schema bin/$(provider) bin/schema.json
	$(tfplugindocs) generate --provider-name yarn --providers-schema bin/schema.json

screenshot: ## Retake the picture of the web UI, after four minutes of work; needs Chromium
	go test -tags all -count=1 -run EveryPageFits ./rmserver/internal/webui -screenshot "$(CURDIR)/templates/guides/web-ui.png"

lint: ## Run the static checks, on tests too
	go vet -tags all ./...
	linter=$$(sh .scripts/pinned-cli golangci-lint) && "$$linter" run --allow-serial-runners ./...

clean: ## Delete bin/, with the tools in it
	rm -rf bin

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-15s%s\n", $$1, $$2 }' $(MAKEFILE_LIST)

$(tfplugindocs):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@$(tfplugindocs_version)
