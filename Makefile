VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BINARY  := bin/masbench$(shell go env GOEXE)
ARCHIVE  = masbench_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH)

# $(call tool,NAME) builds a tool that deploy/tools pins, and gives its path.
tool = "$$(GOWORK=off go tool -modfile=$(CURDIR)/deploy/tools/go.mod -n $(1))"

# $(call venv,PYTHON) makes the target's folder a virtual environment, with a Python that deploy/setup.sh knows.
venv = python=$$(deploy/setup.sh --which $(1)) && "$$python" -m venv --clear $(@D)

# Starts a recipe that needs Node.js, since the first one on the PATH may be too old.
use_node = node=$$(deploy/setup.sh --which node) && PATH="$${node%/*}:$$PATH"

.PHONY: build run test lint lint-go cross proto dashboards dist

# Go turns cgo off by itself where there is no C compiler; the SQL parser is then the slower one.
build:
	go build -ldflags "-X main.version=$(VERSION)" -o $(BINARY) ./services/masbench

# For example: make run ARGS="--variant mas --task T3"
# PostgreSQL is installed for the whole system only where masbench finds none and cannot use a download.
run: build
	@go run ./deploy/findpostgres || deploy/setup.sh postgres || echo "going on without a PostgreSQL" >&2
	$(BINARY) run $(ARGS)

# Go cannot see that the end-to-end tests depend on the binary, so their results are never cached.
test:
	@deploy/setup.sh postgres pgbouncer chromium firefox prometheus
	go test -timeout 30m ./...
	$(MAKE) examples
	go test -timeout 30m -count=1 ./deploy/e2e/...

lint: lint-go

# The example agents share one virtual environment, which also holds their linters.
EXAMPLES := examples/python/.venv/installed
.PHONY: examples lint-examples

examples: $(EXAMPLES)
	@deploy/setup.sh curl jq psql

$(EXAMPLES): examples/python/requirements.txt
	$(call venv,python)
	$(@D)/bin/pip install --quiet --no-compile --requirement $<
	touch $@

lint: lint-examples

lint-examples: $(EXAMPLES)
	cd examples/python && .venv/bin/ruff format --check && .venv/bin/ruff check && .venv/bin/mypy
	$(<D)/bin/shellcheck examples/shell/*.sh

# The benchmark's peers and linters are installed in one folder, with no install scripts. Its TypeScript is compiled there too.
BENCH      := .cache/bench
BENCH_BIN  := $(CURDIR)/$(BENCH)/node_modules/.bin
BENCH_LINT := $(CURDIR)/$(BENCH)/lint/bin
HARNESS    ?= masbench,inspect,langgraph,promptfoo
NODE       ?= node
comma      := ,
bench_needs_inspect   := $(BENCH)/inspectai/installed
bench_needs_langgraph := $(BENCH)/dist/compiled
bench_needs_promptfoo := $(BENCH)/dist/compiled $(BENCH)/promptfoo/installed
.PHONY: bench lint-bench lint-page

# For example: make bench HARNESS=masbench,langgraph ARGS="-section throughput"
bench: build $(foreach name,$(subst $(comma), ,$(HARNESS)),$(bench_needs_$(name)))
	@deploy/setup.sh postgres
	go build -o $(BENCH)/driver ./deploy/bench
	$(BENCH)/driver -node $(NODE) -harness $(HARNESS) $(ARGS)

$(BENCH)/inspectai/installed: deploy/bench/inspectai/requirements.txt
$(BENCH)/lint/installed: deploy/bench/inspectai/requirements-lint.txt
$(BENCH)/inspectai/installed $(BENCH)/lint/installed:
	$(call venv,$(if $(findstring inspectai,$@),python3.11,python))
	$(@D)/bin/pip install --quiet --only-binary :all: --no-deps --requirement $<
	touch $@

$(BENCH)/installed: deploy/bench/package-lock.json
$(BENCH)/promptfoo/installed: deploy/bench/promptfoo/package-lock.json
$(BENCH)/installed $(BENCH)/promptfoo/installed:
	mkdir -p $(@D) && cp $< $(<D)/package.json $(@D)
	$(use_node) && npm ci --ignore-scripts --no-audit --no-fund --loglevel error --prefix $(@D)
	touch $@

$(BENCH)/dist/compiled: $(BENCH)/installed deploy/bench/tsconfig.json $(wildcard deploy/bench/*.ts deploy/bench/*/*.ts)
	rm -rf $(@D) $(BENCH)/*.ts $(BENCH)/*/*.ts
	tar -cf - -C deploy/bench $(patsubst deploy/bench/%,%,$(filter-out $<,$^)) | tar -xf - -C $(BENCH)
	$(use_node) && cd $(BENCH) && $(BENCH_BIN)/tsc
	touch $@

lint: lint-bench lint-page

lint-bench: $(BENCH)/dist/compiled $(BENCH)/lint/installed
	cd deploy/bench/inspectai && $(BENCH_LINT)/ruff format --check && $(BENCH_LINT)/ruff check && $(BENCH_LINT)/mypy
	$(use_node) && cd deploy/bench && $(BENCH_BIN)/biome ci --error-on-warnings

# The page's scripts are joined into one, so a name that one file leaves unused or unchanged may be another's.
lint-page: $(BENCH)/installed
	$(use_node) && cd pkg/report/page && $(BENCH_BIN)/tsc && \
		$(BENCH_BIN)/biome lint --error-on-warnings --skip correctness/noUnusedVariables --skip style/useConst *.js
	$(use_node) && cd services/viewer/web && $(BENCH_BIN)/tsc && $(BENCH_BIN)/biome lint --error-on-warnings *.js

# golangci-lint caches findings with their files' paths. A cache shared with a checkout that is gone would report
# findings whose nolint comments can no longer be read.
lint-go: export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
lint-go:
	@unformatted=$$(git ls-files -co --exclude-standard -z '*.go' | xargs -0 gofmt -l) && \
		{ test -z "$$unformatted" || { echo "gofmt would change:" $$unformatted >&2; exit 1; }; }
	go vet ./... ./deploy/e2e/...
	$(call tool,golangci-lint) run ./... ./deploy/e2e/...
	cd deploy/tools && export GOWORK=off && if [ -n "$$(go list ./... 2>/dev/null)" ]; then \
		go vet ./... && $(call tool,golangci-lint) run ./...; fi

cross:
	CGO_ENABLED=0 GOOS=windows go build ./...
	CGO_ENABLED=0 GOOS=darwin go build ./pkg/runtime/embedded

proto:
	$(call tool,buf) generate $(ARGS)

dashboards:
	cd deploy/tools && GOWORK=off go run ./dashboards ../grafana/dashboards

dist: build
	rm -rf dist/$(ARCHIVE)
	mkdir -p dist/$(ARCHIVE)
	cp -R $(BINARY) docs $(wildcard README.md CHANGELOG.md .env.example) dist/$(ARCHIVE)
	tar -czf dist/$(ARCHIVE).tar.gz -C dist $(ARCHIVE)
	rm -r dist/$(ARCHIVE)
