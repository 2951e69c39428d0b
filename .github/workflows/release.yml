name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always
  # Not the `rust-version` of Cargo.toml, which miscompiles: see docs/maintainers/architecture.md.
  RUSTUP_TOOLCHAIN: "1.98.1"

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # Linked statically, so that it needs no Visual C++ runtime.
          - { os: windows-latest, target: x86_64-pc-windows-msvc, rustflags: -C target-feature=+crt-static }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          # Older runners, so that the binaries need no recent glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: dzx-${{ github.ref_name }}-${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo build --release --locked --package dzx-cli --target "$TARGET"

      - name: Gather the files
        run: |
          dzx="target/$TARGET/release/dzx"
          if [ "$RUNNER_OS" = Windows ]; then dzx="$dzx.exe"; fi
          if [ "$("$dzx" --version)" != "dzx ${GITHUB_REF_NAME#v}" ]; then
            echo "the tag $GITHUB_REF_NAME is not the version in Cargo.toml" >&2
            exit 1
          fi
          "$dzx" verify --strict examples/game
          mkdir -p "$NAME/completions"
          cp -R "$dzx" README.md CHANGELOG.md CREDITS.md LICENSE-APACHE LICENSE-MIT docs examples "$NAME"
          "$dzx" completions bash > "$NAME/completions/dzx.bash"
          "$dzx" completions elvish > "$NAME/completions/dzx.elv"
          "$dzx" completions fish > "$NAME/completions/dzx.fish"
          "$dzx" completions powershell > "$NAME/completions/_dzx.ps1"
          "$dzx" completions zsh > "$NAME/completions/_dzx"
          "$dzx" man -o "$NAME/man"

      - name: Make the archive
        run: |
          mkdir dist
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  # One abi3 wheel for each system serves every Python from 3.10 on.
  wheel:
    strategy:
      matrix:
        include:
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2_28"
          args: --release --locked --manifest-path dzx-cli/python/Cargo.toml --out dist

      - name: Try the wheel
        run: |
          python -m pip install pytest dist/*.whl
          if [ "$(dzx --version)" != "dzx ${GITHUB_REF_NAME#v}" ]; then
            echo "the tag $GITHUB_REF_NAME is not the version in Cargo.toml" >&2
            exit 1
          fi
          python -m pytest tests/clients/python
        env:
          PYTHONUTF8: 1

      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  vscode:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - working-directory: dzx-cli/vscode
        run: |
          npm ci --ignore-scripts
          npm run package -- --out "dzx-vscode-${GITHUB_REF_NAME#v}.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: vscode
          path: dzx-cli/vscode/*.vsix
          if-no-files-found: error

  publish:
    needs: [build, wheel, vscode]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum dzx-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dzx-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
