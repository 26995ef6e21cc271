name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # The container has glibc 2.31, so its binary runs on older systems than the runner's would.
          - {os: ubuntu-24.04, container: "rust:1.91-bullseye", target: x86_64-unknown-linux-gnu}
          - {os: ubuntu-24.04-arm, container: "rust:1.91-bullseye", target: aarch64-unknown-linux-gnu}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - run: scripts/archive "ptxq-$GITHUB_REF_NAME-${{ matrix.target }}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: ptxq-*.tar.gz

  wasm:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: scripts/test-vscode all
      - run: mv editors/vscode/ptx.vsix "ptx-$GITHUB_REF_NAME.vsix" && npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: wasm
          path: |
            ptx-*.vsix
            tree-sitter-ptx-*.tgz
            tree-sitter-ptx.wasm

  wheels:
    strategy:
      matrix:
        include:
          - {os: ubuntu-24.04, command: build, args: --profile dist --locked}
          - {os: ubuntu-24.04-arm, command: build, args: --profile dist --locked}
          - {os: macos-latest, command: build, args: --profile dist --locked}
          - {os: windows-latest, command: build, args: --profile dist --locked}
          - {os: ubuntu-24.04, command: sdist, args: ""}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: ${{ matrix.command }}
          args: ${{ matrix.args }} --manifest-path crates/python/Cargo.toml --out dist
          manylinux: "2_28"
      - uses: actions/upload-artifact@v4
        with:
          name: python-${{ matrix.command }}-${{ matrix.os }}
          path: dist/*

  publish:
    needs: [build, wasm, wheels]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- * > ../SHA256SUMS && mv ../SHA256SUMS .
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag -- *
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
