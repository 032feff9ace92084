# make build    both programs, in bin/
# make test     the tests; needs only Go and git
# make race     the tests under the race detector; needs a C compiler
# make lint     gofmt, go vet and golangci-lint
# make cross    compile for every supported platform
# make parity   compare fsu-grep with ripgrep 15 on random input
# make bench    time fsu beside its peers; SUITES="files small" RUNS=5 to narrow it
# make gate     fail if this tree is slower than BASE, a git revision
# make install  copy the programs to $(DESTDIR)$(PREFIX)/bin
# make dist     archives and checksums, in dist/

GO      ?= go
PREFIX  ?= /usr/local
BASE    ?= HEAD
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --match 'v*' --dirty 2>/dev/null))

# Without a release tag, the version is the one in the source.
ifeq ($(VERSION),)
VERSION := $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' internal/version/version.go)
endif

PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
COMMANDS  := ./cmd/fsu-grep ./cmd/fsu-mcp
STAMP     := -X fsu/internal/version.Version=$(VERSION)
CACHE     := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/fsu-bench
WITH_TOOLS := PATH="$(CACHE)/tools/bin:$$PATH"

export CGO_ENABLED := 0

.PHONY: build test race lint cross parity bench gate install dist clean

build:
	$(GO) build -ldflags '$(STAMP)' -o bin/ $(COMMANDS)

test:
	$(GO) test ./...

race:
	CGO_ENABLED=1 $(GO) test -race ./...

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "needs gofmt: $$unformatted" >&2; exit 1; }
	$(GO) vet ./...
	.ci/need golangci-lint
	$(WITH_TOOLS) golangci-lint run --allow-parallel-runners ./...

# The output is thrown away, so optimising it would only cost time.
cross:
	@set -e; for platform in $(PLATFORMS); do \
		echo "compiling for $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO) build -gcflags 'all=-N -l -dwarf=false' ./...; \
	done

parity:
	.ci/need rg
	$(WITH_TOOLS) $(GO) test ./cmd/fsu-grep -count 1 -run Parity

bench: build
	.ci/need rg sd
	$(GO) build -o bin/ ./bench/baseline ./bench/compare
	$(WITH_TOOLS) bin/compare $(if $(RUNS),-runs $(RUNS)) $(SUITES)

gate:
	$(GO) run ./bench/gate -base '$(BASE)'

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/fsu-grep bin/fsu-mcp '$(DESTDIR)$(PREFIX)/bin'

dist:
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=fsu-$(VERSION)-$$os-$$arch; \
		echo "dist/$$name.tar.gz"; \
		GOOS=$$os GOARCH=$$arch $(GO) build -trimpath -ldflags '-s -w $(STAMP)' -o dist/$$name/ $(COMMANDS); \
		cp -R $(wildcard README.md CHANGELOG.md LICENSE docs) dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $$(command -v sha256sum || echo shasum -a 256) *.tar.gz > SHA256SUMS

clean:
	rm -rf bin dist
