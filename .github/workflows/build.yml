name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A .deb installs only where the libraries are as new as those it was built on.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    env:
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install Rust
        run: |
          rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
          rustup default 1.95.0

      - name: Test, lint, bundle and check the package
        if: runner.os == 'Linux'
        run: .ci/run

      - name: Build and test
        if: runner.os != 'Linux'
        run: |
          cargo build --locked --workspace
          npm --prefix ui test
          cargo test --locked --workspace --no-fail-fast
      - name: Bundle
        if: runner.os != 'Linux'
        run: |
          cargo build --locked --release --workspace
          npm --prefix packaging install --no-audit --no-fund
          scripts/package

      - uses: actions/upload-artifact@v4
        with:
          name: perch-${{ runner.os }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe
