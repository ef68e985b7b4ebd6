# A tag such as v0.1.0 publishes one archive per target, named as `package.metadata.binstall` in Cargo.toml says.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  manifest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: Check that cargo binstall will look where this release goes
        run: |
          for line in "version = \"${GITHUB_REF_NAME#v}\"" "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\""; do
            grep -qxF "$line" Cargo.toml || { echo "::error file=Cargo.toml::[package] needs $line"; exit 1; }
          done

  build:
    needs: manifest
    strategy:
      matrix:
        include:
          # Linked statically, to run on any distribution and without the Visual C++ runtime.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, flags: "" } # build.rs does it
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, flags: -C target-feature=+crt-static }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
          - { os: macos-latest, target: aarch64-apple-darwin, flags: "" }
          - { os: macos-latest, target: x86_64-apple-darwin, flags: "" }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo install --locked --path . --target "$TARGET" --root dist --no-track
      - run: tar -czf "clear-resume-$TARGET.tar.gz" LICENSE -C dist bin
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: clear-resume-*.tar.gz

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: sha256sum clear-resume-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes clear-resume-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
