---
name: CI

"on":
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      MINI_BROWSER: google-chrome
    steps:
      - uses: actions/checkout@v4
      - run: >-
          rustup toolchain install 1.95 --component clippy,rustfmt
          --target aarch64-unknown-linux-gnu,x86_64-pc-windows-gnu
          --target aarch64-apple-darwin
      - run: .ci/run

  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: ubuntu-24.04, name: linux-x86_64}
          - {runner: ubuntu-24.04-arm, name: linux-aarch64}
          - {runner: windows-latest, name: windows-x86_64, suffix: .exe}
          - {runner: macos-latest, name: macos-aarch64}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      BINARY: mini${{ matrix.suffix }}
      ARCHIVE: mini-${{ matrix.name }}.tar.gz
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo test --locked --no-fail-fast
      - if: github.ref_type == 'tag'
        run: |
          cargo build --locked --profile dist
          "target/dist/$BINARY" programs/tour.mini
          tar -czf "$ARCHIVE" LICENSE-* README.md -C target/dist "$BINARY"
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ env.ARCHIVE }}

  # It publishes the binary of each system whose tests have passed.
  release:
    if: ${{ !cancelled() && github.ref_type == 'tag' }}
    needs: native
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" mini-*.tar.gz --generate-notes
