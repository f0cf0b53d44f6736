# Each target installs what it needs, and says so first.

TARGET := $(or $(CARGO_TARGET_DIR),target)
# `debug` is built much sooner, and `release` is lighter and faster.
# PROFILE=NAME picks one. `bench` and `soak` need `release`.
PROFILE := release
run demo: PROFILE := debug
RELEASE = $(if $(filter release,$(PROFILE)),--release)
UI_SOURCES := $(shell find ui -path ui/node_modules -prune -o -path ui/dist -prune -o -type f -print)
DESKTOP := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter Darwin,$(shell uname))
PYTHON_TOOLS := $(TARGET)/python/bin
NGINX := $(TARGET)/nginx/usr/sbin/nginx
GITEA := $(TARGET)/gitea/bin/gitea
NTFY := $(TARGET)/ntfy/bin/ntfy
CALDAV := $(TARGET)/caldav/bin/radicale
SERVERS := $(GITEA) $(NTFY) $(CALDAV)
CHECKERS := $(TARGET)/checkers/bin
CROSS := $(TARGET)/cross
WINDOWS := $(TARGET)/windows
CONDA := micromamba create --yes --quiet --override-channels --channel conda-forge --prefix
CLIPPY := cargo clippy --locked --workspace --features perch/bare --all-targets --test desktop -- -D warnings
TYPES := cargo build --quiet --locked --workspace --example typescript && $(TARGET)/debug/examples/typescript

.PHONY: run demo screenshots check test lint types bench soak fuzz app tools
.PHONY: package check-deb check-cargo-install windows check-windows check-desktops cross-check licences

run:
ifeq ($(DESKTOP),)
	@echo "There is no display, so Perch runs without its tray: perchctl serve"
	@scripts/install engine
	cargo build --locked $(RELEASE) --package perchctl
	exec $(TARGET)/$(PROFILE)/perchctl serve
else
	@$(MAKE) --no-print-directory app PROFILE=$(PROFILE)
	exec $(TARGET)/$(PROFILE)/perch
endif

demo: app
	$(BUILD) --bin demo
	exec $(TARGET)/$(PROFILE)/demo

screenshots: tools
	@scripts/install screenshots
	cargo build --locked --workspace
	DESKTOP_WITHOUT=notifications scripts/desktop scripts/screenshots $(TARGET)/debug docs

# With --workspace, all programs share one build of the dependencies.
BUILD = cargo build --locked $(RELEASE) --workspace

app:
	@scripts/install app
	@$(MAKE) --no-print-directory ui/dist/index.html
	$(BUILD) --bin perch --bin perch-window --bin perchctl

package: app packaging/node_modules
	$(BUILD) --bin manuals
	scripts/package $(PROFILE) $(if $(BUNDLES),--bundles $(BUNDLES))

check-deb: package tools
	scripts/check-install deb $(TARGET)/$(PROFILE)/bundle/deb/*.deb

check-cargo-install: tools
	scripts/check-install cargo $(if $(filter debug,$(PROFILE)),--debug) --target-dir $(abspath $(TARGET))

windows: $(WINDOWS)/rust/bin/cargo
	@scripts/install engine windows
	@$(MAKE) --no-print-directory ui/dist/index.html
	scripts/windows $(WINDOWS) $(PROFILE)

# PICTURES=FOLDER keeps screenshots, here and in the next.
check-windows: windows
	@scripts/install tests wine screenshots
	DESKTOP_WITHOUT="keyring notifications tray" scripts/desktop scripts/check-windows $(abspath $(WINDOWS))/$(PROFILE)/*-setup.exe

check-desktops: tools
	@scripts/install desktops screenshots
	cargo build --locked --workspace
	for shell in gnome gnome-with-tray plasma; do \
		PATH="$(abspath $(TARGET))/debug:$$PATH" DESKTOP_SHELL=$$shell scripts/desktop scripts/check-desktop || exit; \
	done
	PATH="$(abspath $(TARGET))/debug:$$PATH" DESKTOP_WITHOUT=keyring scripts/desktop scripts/check-keepassxc

cross-check: $(CROSS)/bin/cargo
	scripts/cross-check $(CROSS) --workspace --all-targets

licences: $(CHECKERS)/cargo-deny
	$(CHECKERS)/cargo-deny --locked check licenses

# The quick part of `lint` and `test`. A test named in it needs no desktop, and no built program.
check: tools $(SERVERS)
	cargo fmt --all --check
	$(CLIPPY)
	PERCH_SEEDS=0..12 cargo test --locked --workspace --no-fail-fast --lib --test layers --test behaviour --test contract --test builtin

test: tools $(SERVERS)
	npm --prefix ui test
	npm --prefix sdk test
	cargo build --locked --workspace
	scripts/desktop cargo test --locked --workspace --no-fail-fast
	cargo test --locked --workspace --test desktop -- --test-threads=1

lint: tools sdk/node_modules/.package-lock.json $(PYTHON_TOOLS)/ruff
	cargo fmt --all --check
	rustfmt --edition 2024 --check fuzz/src/*.rs
	$(CLIPPY)
	npm --prefix ui run lint
	npm --prefix ui run typecheck
	npm --prefix sdk run lint
	npm --prefix sdk run typecheck
	cd examples && export PATH="$(abspath $(PYTHON_TOOLS)):$$PATH" && \
		ruff format --no-cache --check && ruff check --no-cache && mypy python-disk-space
	@($(TYPES)) | diff -u ui/src/api/types.ts - || { echo "The API's types are stale: run make types"; exit 1; }
ifeq ($(shell command -v micromamba),)
	@echo "skipped: actionlint and cargo-deny come from conda-forge, and need micromamba"
else
	@$(MAKE) --no-print-directory licences
	$(CHECKERS)/actionlint
endif

types: tools
	($(TYPES)) >$(TARGET)/types.ts && mv $(TARGET)/types.ts ui/src/api/types.ts

# ONLY="feeds inbox" picks parts. The bare app gets the renderer that Perch picks for itself.
bench: app $(NGINX) $(NTFY)
	@scripts/install tests bench
	$(BUILD) --bin bench
	cargo build --locked --release --workspace --features perch/bare --bin bare
	WEBKIT_DISABLE_DMABUF_RENDERER=1 scripts/desktop $(TARGET)/release/bench $(ONLY)

soak: app tools $(NGINX)
	$(BUILD) --bin bench
	cargo build --locked --workspace
	PERCH_SEEDS=0..30000 cargo test --locked --profile soak --package perch-engine --test behaviour simulation
	PERCH_KILLS=500 cargo test --locked --workspace --test scenarios kills::a_kill
	PERCH_WRITES=all cargo test --locked --workspace --test scenarios migration::a_kill
	scripts/desktop $(TARGET)/release/bench soak

# SECONDS is the time for each target.
fuzz:
	@command -v cargo-fuzz >/dev/null || { echo "Installing cargo-fuzz"; cargo install --locked cargo-fuzz; }
	for target in feed date calendar imap opml frames control; do \
		mkdir -p fuzz/corpus/$$target && \
		cargo fuzz run --release --sanitizer none $$target fuzz/corpus/$$target fuzz/seeds/$$target -- \
			-max_total_time=$(or $(SECONDS),600) -timeout=10 || exit; \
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

packaging/node_modules: packaging/package.json
	@echo "Installing Tauri's bundler"
	cd packaging && npm install --no-audit --no-fund
	touch $@

$(CHECKERS)/cargo-deny:
	@echo "Installing actionlint and cargo-deny from conda-forge into $(TARGET)/checkers"
	$(CONDA) $(abspath $(TARGET))/checkers actionlint cargo-deny

# A standard library works only with the very compiler that built it.
$(CROSS)/bin/cargo:
	@echo "Installing Rust for Windows and macOS from conda-forge into $(CROSS)"
	$(CONDA) $(abspath $(CROSS)) rust=1.96.0 rust-std-x86_64-pc-windows-msvc=1.96.0 rust-std-aarch64-apple-darwin=1.96.0

$(WINDOWS)/rust/bin/cargo:
	@echo "Installing Rust with its sources from conda-forge into $(WINDOWS)/rust"
	$(CONDA) $(abspath $(WINDOWS))/rust rust=1.95.0 rust-src=1.95.0

$(PYTHON_TOOLS)/ruff: examples/requirements-dev.txt
	@echo "Installing the Python example's checkers"
	python3 -m venv $(TARGET)/python
	$(PYTHON_TOOLS)/pip install --quiet --requirement $<
	touch $@

# Without one of these servers, the tests that need it say that they were skipped.
$(GITEA) $(NTFY):
	@echo "Installing $(@F) from conda-forge into $(TARGET)/$(@F)"
	@$(CONDA) $(abspath $(TARGET))/$(@F) $(@F) || \
		echo "$(@F) could not be installed with micromamba, so the tests against it will be skipped"

$(CALDAV): tests/standins/requirements.txt
	@echo "Installing Radicale and Xandikos from PyPI into $(TARGET)/caldav"
	@python3 -m venv $(TARGET)/caldav && $(TARGET)/caldav/bin/pip install --quiet --requirement $< && touch $@ || \
		echo "Radicale and Xandikos could not be installed, so the tests against them will be skipped"

# Unpacked and not installed, since installing it would start a web server.
$(NGINX):
	@echo "Fetching nginx into $(TARGET)/nginx"
	mkdir -p $(TARGET)/nginx && cd $(TARGET)/nginx && apt-get download nginx nginx-light && \
		for package in *.deb; do dpkg --extract $$package .; done && touch usr/sbin/nginx
