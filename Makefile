VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
BINARY  := bin/masbench$(shell go env GOEXE)
ARCHIVE  = masbench_$(VERSION)_$(shell go env GOOS)_$(shell go env GOARCH)

# $(call tool,NAME) builds a tool that deploy/tools pins, and gives its path.
tool = "$$(GOWORK=off go tool -modfile=$(CURDIR)/deploy/tools/go.mod -n $(1))"

.PHONY: build run test lint lint-go cross proto dashboards dist

# Go turns cgo off by itself where there is no C compiler; the SQL parser is then the slower one.
build:
	go build -ldflags "-X main.version=$(VERSION)" -o $(BINARY) ./services/masbench

# For example: make run ARGS="--variant mas --task T3"
run: build
	@deploy/setup.sh --optional postgres
	$(BINARY) run $(ARGS)

# Go cannot see that the end-to-end tests depend on the binary, so their results are never cached.
test:
	@deploy/setup.sh postgres chromium prometheus
	go test -timeout 30m ./...
	go test -timeout 30m -count=1 ./deploy/e2e/...

lint: lint-go

# The example agents keep what they need in their own folders.
PYTHON_AGENT := examples/python/.venv/installed
NODE_AGENT   := examples/typescript/node_modules/installed
.PHONY: examples lint-examples

examples: $(PYTHON_AGENT) $(NODE_AGENT)
	npm run --silent --prefix examples/typescript build

$(PYTHON_AGENT): examples/python/requirements.txt
	@deploy/setup.sh python
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@

$(NODE_AGENT): examples/typescript/package-lock.json
	@deploy/setup.sh node
	npm ci --no-audit --no-fund --prefix examples/typescript
	touch $@

test: examples
lint: lint-examples

lint-examples: $(PYTHON_AGENT) $(NODE_AGENT)
	cd examples/python && .venv/bin/ruff format --check && .venv/bin/ruff check && .venv/bin/mypy
	npm run --silent --prefix examples/typescript lint

lint-go:
	@unformatted=$$(git ls-files -co --exclude-standard -z '*.go' | xargs -0 gofmt -l) && \
		{ test -z "$$unformatted" || { echo "gofmt would change:" $$unformatted >&2; exit 1; }; }
	go vet ./... ./deploy/e2e/...
	$(call tool,golangci-lint) run ./... ./deploy/e2e/...
	cd deploy/tools && export GOWORK=off && if [ -n "$$(go list ./... 2>/dev/null)" ]; then \
		go vet ./... && $(call tool,golangci-lint) run ./...; fi

cross:
	CGO_ENABLED=0 GOOS=windows go build ./...
	CGO_ENABLED=0 GOOS=darwin go build ./pkg/embedded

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
