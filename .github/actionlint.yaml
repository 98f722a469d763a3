paths:
  # dist writes this file, and checks that nobody else does.
  .github/workflows/release.yml:
    ignore:
      - 'shellcheck reported issue in this script: SC(2086:info|2129:style)'
      # actionlint 1.7.12 does not know $/, the prefix of a workflow in the same repository.
      - 'reusable workflow call "\$/\.github/workflows/(sign|smoke-test)\.yml"'
