name: Sign

on:
  workflow_call:
    inputs:
      plan:
        required: true
        type: string
    secrets:
      MINISIGN_SECRET_KEY:
        required: true

jobs:
  sign:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq minisign
      - uses: actions/download-artifact@v4
        with:
          pattern: artifacts-build-local-*
          path: built
          merge-multiple: true
      - env:
          SECRET_KEY: ${{ secrets.MINISIGN_SECRET_KEY }}
          VERSION: ${{ fromJson(inputs.plan).releases[0].app_version }}
        run: |
          umask 077
          printenv SECRET_KEY >"$RUNNER_TEMP/minisign.key"
          release/sign built "$VERSION" "$RUNNER_TEMP/minisign.key"
      # The release job publishes every artifact with this prefix.
      - uses: actions/upload-artifact@v4
        with:
          name: artifacts-signatures
          path: built/*.minisig
          if-no-files-found: error
