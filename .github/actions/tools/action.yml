name: Tools
description: Installs Rust, Node and micromamba

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: mamba-org/setup-micromamba@v2
      if: runner.os == 'Linux'
      with:
        init-shell: none
        micromamba-binary-path: /usr/local/bin/micromamba
    - shell: bash
      run: |
        rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
        rustup default 1.95.0
        echo CARGO_INCREMENTAL=0 >>"$GITHUB_ENV"
