# A tag such as v0.1.0 builds and tries the packages on each platform, and attaches them to a draft release.
# Started by hand on a branch, it stops before the release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the Rust that Cargo.toml names
        run: rustup default "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
      - name: Build
        run: cargo build --locked --release --package elbowroom
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$(target/release/elbow --version)" = "elbow ${GITHUB_REF_NAME#v}"
      - name: Pack, install and try each package
        run: DIST=dist tests/packages/run target/release/elbow
      - name: Keep one copy of the npm package that all platforms share
        if: matrix.runner != 'ubuntu-24.04'
        run: rm dist/elbowroom-[0-9]*.tgz
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: packages
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release, with the newest entry of the changelog as its notes
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum elbowroom-* >SHA256SUMS)
          awk '/^## / { entries++; next } entries == 1' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes-file notes.md
