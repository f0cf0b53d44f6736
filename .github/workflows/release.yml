name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

# Each of these, and each key for signing, may be left unset. docs/releasing.md describes them.
env:
  PERCH_GITHUB_CLIENT_ID: ${{ vars.PERCH_GITHUB_CLIENT_ID }}
  PERCH_GITHUB_CLIENT_SECRET: ${{ vars.PERCH_GITHUB_CLIENT_SECRET }}
  PERCH_GITLAB_CLIENT_ID: ${{ vars.PERCH_GITLAB_CLIENT_ID }}
  PERCH_GOOGLE_CLIENT_ID: ${{ vars.PERCH_GOOGLE_CLIENT_ID }}
  PERCH_GOOGLE_CLIENT_SECRET: ${{ vars.PERCH_GOOGLE_CLIENT_SECRET }}
  PERCH_MICROSOFT_CLIENT_ID: ${{ vars.PERCH_MICROSOFT_CLIENT_ID }}

jobs:
  test:
    uses: ./.github/workflows/test.yml

  linux:
    # A package installs only where the libraries are as new as those it was built on.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/tools
      - run: make package BUNDLES=deb,appimage
        env:
          APPIMAGE_EXTRACT_AND_RUN: 1
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/appimage/*.AppImage

  windows:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/tools
      - name: Build the installer
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            export WINDOWS_CERTIFICATE=$RUNNER_TEMP/certificate.p12
            base64 --decode <<<"$CERTIFICATE" >"$WINDOWS_CERTIFICATE"
          fi
          make windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          if-no-files-found: error
          path: target/windows/release/*-setup.exe

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/tools
      - run: make package
        env:
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          if-no-files-found: error
          path: target/release/bundle/dmg/*.dmg

  publish:
    needs: [test, linux, windows, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: built
      - run: scripts/checksums built release
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "Perch $GITHUB_REF_NAME" release/*
        env:
          GH_TOKEN: ${{ github.token }}
