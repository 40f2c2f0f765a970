# A tag `vX.Y.Z` drafts a release with a binary, a wheel and a VS Code extension for each platform.
# A manual run builds the same files and releases nothing.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, vscode: linux-x64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, vscode: linux-arm64 }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, vscode: darwin-x64 }
          - { runner: macos-15, target: aarch64-apple-darwin, vscode: darwin-arm64 }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, vscode: win32-x64, ending: .exe }
    env:
      TARGET: ${{ matrix.target }}
      BINARY: hiplint${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      # On Linux this builds in a container with glibc 2.17, so the binary runs on old clusters.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2014"
          args: --release --out wheels

      - name: Install the wheel, and check a project with it
        run: |
          pip install --no-index --find-links wheels hiplint
          cp -r tests/demo "$RUNNER_TEMP/demo"
          status=0
          hiplint check "$RUNNER_TEMP/demo" --statistics || status=$?
          test "$status" = 1

      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$(hiplint --version | tr -d '\r')" = "hiplint ${GITHUB_REF_NAME#v}"

      - name: Pack the wheel's binary
        run: |
          mkdir dist "hiplint-$TARGET"
          cp wheels/*.whl dist
          python -m zipfile --extract wheels/*.whl unpacked
          install unpacked/*.data/scripts/"$BINARY" "hiplint-$TARGET"
          cp LICENSE README.md hiplint.schema.json "hiplint-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/hiplint-$TARGET.zip" "hiplint-$TARGET"
          else
            tar czf "dist/hiplint-$TARGET.tar.gz" "hiplint-$TARGET"
          fi

      - name: Pack the extension
        env:
          PLATFORM: ${{ matrix.vscode }}
        run: |
          npm ci --no-audit --no-fund
          npm run package --workspace editors/vscode -- --binary "hiplint-$TARGET/$BINARY" \
            --target "$PLATFORM" --out "dist/hiplint-$PLATFORM.vsix"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          (cd dist && sha256sum -- *) > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/* SHA256SUMS
