name: Smoke test

on:
  workflow_call:
    inputs:
      plan:
        required: true
        type: string

jobs:
  run:
    strategy:
      matrix:
        include:
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2022 }
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: artifacts-build-local-${{ matrix.target }}
          path: built
      - shell: bash
        env:
          TARGET: ${{ matrix.target }}
        run: |
          archive=$(find built -name "datasemver-$TARGET.tar.gz" -o -name "datasemver-$TARGET.zip")
          mkdir unpacked
          if [[ $archive == *.zip ]]; then unzip "$archive" -d unpacked; else tar -xf "$archive" -C unpacked; fi
          release/smoke-test "$(find unpacked -name datasemver -o -name datasemver.exe)"
