# make build    both programs, in bin/
# make test     the tests; needs only Go and git
# make race     the tests under the race detector, less SKIP; needs a C compiler
# make lint     gofmt, go vet, golangci-lint and actionlint
# make cross    compile for every supported platform; TESTS to narrow the packages
# make test-arm64    the tests under qemu-aarch64; TESTS=./match/... to narrow them
# make test-windows  the tests under Wine; .ci/test-windows lists what it needs
# make soak     servers, clients and kills against a model; SOAKTIME=10m SEED=1
# make fuzz     each fuzz target in turn; FUZZTIME=10m, TESTS to narrow them
# make parity   compare fsu-grep with ripgrep 15 on random input
# make bench    time fsu beside its peers; SUITES="files small" RUNS=5 to narrow it
# make clients  run Claude Code, Codex, Gemini CLI and opencode against a mock model; needs Linux and Node.js 26
# make bench-structure  match/code against parsers, Ctags and ast-grep; SUITES, FILES and SKIP narrow it
# make gate     fail if this tree is slower than BASE, a git revision
# make install  the programs, manual page and completions, under $(DESTDIR)$(PREFIX)
# make dist     archives, npm packages, MCP bundles and checksums, in dist/; needs Node.js 26

GO      ?= go
PREFIX  ?= /usr/local
BASE    ?= HEAD
TESTS   ?= ./...
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --match 'v*' --dirty 2>/dev/null))

SOAKTIME ?= 10m
FUZZTIME ?= 10m

# Without a release tag, the version is the one in the source.
ifeq ($(VERSION),)
VERSION := $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' internal/version/version.go)
endif

PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
COMMANDS  := ./cmd/fsu-grep ./cmd/fsu-mcp
STAMP     := -X fsu/internal/version.Version=$(VERSION)
CACHE     := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fsu-bench
# Not every shell expands the ~ in PREFIX=~/.local.
TARGET    := $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
WITH_TOOLS := PATH="$(CACHE)/tools/bin:$$PATH"

export CGO_ENABLED := 0

.PHONY: build test race test-arm64 test-windows soak fuzz lint cross parity bench bench-structure clients gate share install dist clean

build:
	$(GO) build -ldflags '$(STAMP)' -o bin/ $(COMMANDS)

test:
	$(GO) test ./...

# The detector otherwise sleeps for a second as each child process exits.
race:
	GORACE=atexit_sleep_ms=0 CGO_ENABLED=1 $(GO) test -race -skip '$(SKIP)' $(TESTS)

test-arm64:
	.ci/test-arm64 -timeout 30m $(TESTS)

test-windows:
	.ci/test-windows -timeout 30m $(TESTS)

soak:
	$(GO) test ./cmd/fsu-mcp -v -count 1 -timeout 0 -run 'TestSoak$$' -soak.time $(SOAKTIME) -soak.seed $(or $(SEED),$$$$)

# go test fuzzes one target at a time. A failure does not stop the others. Left
# alone, it spends up to a minute shrinking each input that adds coverage.
fuzz:
	@status=0; packages=$$($(GO) list $(TESTS)) || exit; \
	for package in $$packages; do \
		dir=$$($(GO) list -f '{{.Dir}}' $$package); \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' "$$dir"/*.go); do \
			echo "$$package $$target"; \
			$(GO) test $$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x $(FUZZFLAGS) || status=1; \
		done; \
	done; exit $$status

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "needs gofmt: $$unformatted" >&2; exit 1; }
	$(GO) vet ./...
	.ci/need golangci-lint actionlint
	$(WITH_TOOLS) actionlint
	$(WITH_TOOLS) golangci-lint run --allow-parallel-runners ./...

# The output is thrown away, so optimising it would only cost time.
cross:
	@set -e; for platform in $(PLATFORMS); do \
		echo "compiling for $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO) build -gcflags 'all=-N -l -dwarf=false' $(TESTS); \
	done

parity:
	.ci/need rg
	$(WITH_TOOLS) $(GO) test ./cmd/fsu-grep -count 1 -run Parity

bench: build
	.ci/need rg sd
	$(GO) build -o bin/ ./bench/baseline ./bench/compare
	$(WITH_TOOLS) bin/compare $(if $(RUNS),-runs $(RUNS)) $(or $(SUITES),-chart docs/performance.svg)

clients: build
	bench/clients/run bin

TREES := $(CACHE)/structure-trees
bench-structure:
	GO=$(GO) bench/structure/fetch "$(TREES)"
	$(GO) build -o bin/ ./bench/structure
	cd "$(TREES)" && for suite in $(or $(SUITES),definitions patterns rank speed growth); do \
		PATH="$$PWD/oracles/node_modules/.bin:$$PATH" NODE_PATH="$$PWD/oracles/node_modules" \
		"$(CURDIR)/bin/structure" -files $(or $(FILES),300) -skip $(or $(SKIP),0) $$suite \
			c=c cpp=cpp go=go py=python rust=rust java=java cs=csharp js=js ts=ts tsx=ts md=rust || exit; \
	done

gate:
	$(GO) run ./bench/gate -base '$(BASE)'

# The manual page and completions, laid out as they are installed.
share: build
	mkdir -p $(addprefix bin/share/,man/man1 bash-completion/completions zsh/site-functions fish/vendor_completions.d)
	bin/fsu-grep --generate man > bin/share/man/man1/fsu-grep.1
	bin/fsu-grep --generate complete-bash > bin/share/bash-completion/completions/fsu-grep
	bin/fsu-grep --generate complete-zsh > bin/share/zsh/site-functions/_fsu-grep
	bin/fsu-grep --generate complete-fish > bin/share/fish/vendor_completions.d/fsu-grep.fish

install: share
	mkdir -p "$(TARGET)/bin"
	install -m 755 bin/fsu-grep bin/fsu-mcp "$(TARGET)/bin"
	for file in $$(cd bin && find share -type f); do \
		mkdir -p "$(TARGET)/$${file%/*}" && install -m 644 bin/$$file "$(TARGET)/$$file" || exit; \
	done

dist: share
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=fsu-$(VERSION)-$$os-$$arch; \
		echo "dist/$$name.tar.gz"; \
		GOOS=$$os GOARCH=$$arch $(GO) build -trimpath -ldflags '-s -w $(STAMP)' -o dist/$$name/bin/ $(COMMANDS); \
		cp -R $(wildcard README.md CHANGELOG.md LICENSE docs) bin/share dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
	done
	node .ci/package/pack.mjs $(VERSION) $(PLATFORMS)
	rm -r dist/*/
	.ci/package/check $(VERSION)
	cd dist && $$(command -v sha256sum || echo shasum -a 256) fsu-* > SHA256SUMS

clean:
	rm -rf bin dist
