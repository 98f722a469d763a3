# Attaches a wheel for each target to a release. Nothing goes to PyPI, where the name belongs to another project.
name: Wheels

on:
  # A release that a workflow makes sends no `release` event.
  workflow_run:
    workflows: [Release]
    types: [completed]
  workflow_dispatch:
    inputs:
      tag:
        description: The tag of a release
        required: true

permissions:
  contents: read

env:
  TAG: ${{ inputs.tag || github.event.workflow_run.head_branch }}

defaults:
  run:
    shell: bash

jobs:
  build:
    # The release workflow runs on pull requests too, and then publishes nothing.
    if: inputs.tag || (github.event.workflow_run.event == 'push' && github.event.workflow_run.conclusion == 'success')
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2022 }
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: refs/tags/${{ env.TAG }}
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Prepare a self-contained build
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          rustup default 1.95
          release/flags "$TARGET" >>"$GITHUB_ENV"
          if [[ $TARGET == *-windows-* ]]; then echo 'RUSTFLAGS=-C target-feature=+crt-static' >>"$GITHUB_ENV"; fi
          release/notices "$TARGET" >python/datasemver/THIRD-PARTY-NOTICES.txt
          python -m pip install maturin==1.17.1 wheel==0.45.1
      - run: maturin build --profile dist --features duckdb-bundled --target "$TARGET" --auditwheel skip --out wheels
      - name: Offer the static executable to every Linux
        if: runner.os == 'Linux'
        run: |
          arch=${TARGET%%-*}
          python -m wheel tags --remove --platform-tag "manylinux_2_17_$arch.musllinux_1_1_$arch" wheels/*.whl
      - name: Try the wheel
        run: |
          python -m pip install --no-index wheels/*.whl
          python -c 'import datasemver; datasemver.load_rules()'
          release/smoke-test "$(command -v datasemver)"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: wheels/*.whl
          if-no-files-found: error

  attach:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: wheel-*
          merge-multiple: true
      - run: gh release upload "$TAG" ./*.whl --clobber --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
