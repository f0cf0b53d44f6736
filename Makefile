# Each target installs what it needs, and says so first.

TARGET := $(or $(CARGO_TARGET_DIR),target)
UI_SOURCES := $(shell find ui -path ui/node_modules -prune -o -path ui/dist -prune -o -type f -print)
DESKTOP := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter Darwin,$(shell uname))
PYTHON_TOOLS := $(TARGET)/python/bin
TYPES := cargo build --quiet --locked --workspace --examples && $(TARGET)/debug/examples/typescript

.PHONY: run demo test lint types bench app tools

run:
ifeq ($(DESKTOP),)
	@echo "There is no display, so Perch runs without its tray: perchctl serve"
	@scripts/install engine
	cargo build --locked --release --package perchctl
	exec $(TARGET)/release/perchctl serve
else
	@$(MAKE) --no-print-directory app
	exec $(TARGET)/release/perch
endif

demo: app
	exec $(TARGET)/release/demo

app:
	@scripts/install app
	@$(MAKE) --no-print-directory ui/dist/index.html
	cargo build --locked --release --workspace

test: tools
	npm --prefix ui test
	npm --prefix sdk test
	cargo build --locked --workspace
	scripts/desktop cargo test --locked --workspace --no-fail-fast
	scripts/desktop cargo test --locked --workspace --test desktop -- --test-threads=1

lint: tools sdk/node_modules/.package-lock.json $(PYTHON_TOOLS)/ruff
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --test desktop -- -D warnings
	npm --prefix ui run lint
	npm --prefix ui run typecheck
	npm --prefix sdk run lint
	npm --prefix sdk run typecheck
	cd examples && export PATH="$(abspath $(PYTHON_TOOLS)):$$PATH" && \
		ruff format --no-cache --check && ruff check --no-cache && mypy python-disk-space
	@($(TYPES)) | diff -u ui/src/api/types.ts - || { echo "The API's types are stale: run make types"; exit 1; }

types: tools
	($(TYPES)) >$(TARGET)/types.ts && mv $(TARGET)/types.ts ui/src/api/types.ts

bench: app
	$(TARGET)/release/bench $(ONLY)

tools:
	@scripts/install app tests
	@$(MAKE) --no-print-directory ui/dist/index.html

ui/dist/index.html: ui/node_modules/.package-lock.json $(UI_SOURCES)
	npm --prefix ui run build

ui/node_modules/.package-lock.json: ui/package-lock.json
	@echo "Installing the window's npm packages"
	npm --prefix ui ci --no-audit --no-fund

sdk/node_modules/.package-lock.json: sdk/package-lock.json
	@echo "Installing the SDK's checkers"
	npm --prefix sdk ci --no-audit --no-fund

$(PYTHON_TOOLS)/ruff: examples/requirements-dev.txt
	@echo "Installing the Python example's checkers"
	python3 -m venv $(TARGET)/python
	$(PYTHON_TOOLS)/pip install --quiet --requirement $<
	touch $@
