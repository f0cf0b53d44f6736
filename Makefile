# Each target installs what it needs, and says so first.

TARGET := $(or $(CARGO_TARGET_DIR),target)
UI_SOURCES := $(shell find ui -path ui/node_modules -prune -o -path ui/dist -prune -o -type f -print)
DESKTOP := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter Darwin,$(shell uname))
PYTHON_TOOLS := $(TARGET)/python/bin
NGINX := $(TARGET)/nginx/usr/sbin/nginx
GITEA := $(TARGET)/gitea/bin/gitea
TYPES := cargo build --quiet --locked --workspace --example typescript && $(TARGET)/debug/examples/typescript

.PHONY: run demo screenshots test lint types bench soak fuzz app tools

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

screenshots: tools
	@scripts/install screenshots
	cargo build --locked --workspace
	DESKTOP_WITHOUT=notifications scripts/desktop scripts/screenshots $(TARGET)/debug docs

app:
	@scripts/install app
	@$(MAKE) --no-print-directory ui/dist/index.html
	cargo build --locked --release --workspace

test: tools $(GITEA)
	npm --prefix ui test
	npm --prefix sdk test
	cargo build --locked --workspace
	scripts/desktop cargo test --locked --workspace --no-fail-fast
	cargo test --locked --workspace --test desktop -- --test-threads=1

lint: tools sdk/node_modules/.package-lock.json $(PYTHON_TOOLS)/ruff
	cargo fmt --all --check
	rustfmt --edition 2024 --check fuzz/src/*.rs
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

# ONLY="feeds inbox" picks parts. The bare app gets the renderer that Perch picks for itself.
bench: app $(NGINX)
	@scripts/install tests bench
	cargo build --locked --release --workspace --example bare
	WEBKIT_DISABLE_DMABUF_RENDERER=1 scripts/desktop $(TARGET)/release/bench $(ONLY)

soak: app tools $(NGINX)
	cargo build --locked --workspace
	PERCH_SEEDS=0..10000 cargo test --locked --release --package perch-engine --test behaviour simulation
	PERCH_KILLS=500 cargo test --locked --workspace --test scenarios kills::a_kill
	$(TARGET)/release/bench soak

# SECONDS is the time for each target.
fuzz:
	@command -v cargo-fuzz >/dev/null || { echo "Installing cargo-fuzz"; cargo install --locked cargo-fuzz; }
	for target in feed calendar frames control; do \
		mkdir -p fuzz/corpus/$$target && \
		cargo fuzz run --dev --sanitizer none $$target fuzz/corpus/$$target fuzz/seeds/$$target -- \
			-max_total_time=$(or $(SECONDS),120) -timeout=10 || exit; \
	done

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

# Without it, the one test that needs it says that it was skipped.
$(GITEA):
	@echo "Installing Gitea from conda-forge into $(TARGET)/gitea"
	@micromamba create --yes --quiet --prefix $(abspath $(TARGET))/gitea --override-channels --channel conda-forge gitea || \
		echo "Gitea could not be installed with micromamba, so the test against a real Gitea will be skipped"

# Unpacked and not installed, since installing it would start a web server.
$(NGINX):
	@echo "Fetching nginx into $(TARGET)/nginx"
	mkdir -p $(TARGET)/nginx && cd $(TARGET)/nginx && apt-get download nginx nginx-light && \
		for package in *.deb; do dpkg --extract $$package .; done && touch usr/sbin/nginx
