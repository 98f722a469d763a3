name: datasemver
description: Says which SemVer bump each changed dataset deserves, comments on the pull request, and gates it.
branding: { icon: git-pull-request, color: blue }

inputs:
  base-ref:
    description: The revision to compare with. By default the pull request's base, or the commit before a push.
    default: ""
  paths:
    description: Only the datasets at or below these paths, one to a line or separated by spaces.
    default: ""
  rules:
    description: A rules file, or default, strict or lenient.
    default: ""
  config:
    description: The datasemver.toml, if it is not at the top of the repository.
    default: ""
  fail-on:
    description: Fail on patch, minor, major or any. By default no bump fails the step, and an added file that cannot be read is a warning.
    default: ""
  consumer:
    description: Fail only on what reaches this consumer of datasemver.toml. With it, fail-on is major by default.
    default: ""
  allow-declared:
    description: Let a change pass once its sidecar records a large enough bump.
    default: "false"
  engine:
    description: polars, duckdb or duckdb-sketch.
    default: ""
  default-version:
    description: The version of a dataset that has no sidecar.
    default: 0.0.0
  write-version:
    description: Write each next version to its sidecar in the working tree. Nothing is committed.
    default: "false"
  comment:
    description: Keep one comment on the pull request up to date.
    default: "true"
  annotations:
    description: Mark the findings on the datasets' files.
    default: "true"
  token:
    description: The token to comment with. It needs to write pull requests.
    default: ${{ github.token }}
  executable:
    description: A datasemver to use, in place of downloading the release.
    default: ""
  mirror:
    description: A web folder with the release's archives and signatures.
    default: ""
  public-key:
    description: The minisign key to verify the download with, in place of the project's.
    default: ""
  python-version:
    description: Accepted and unused.
    default: ""

outputs:
  bump:
    description: The largest of any dataset or contract, which is major, minor, patch or none.
    value: ${{ steps.compare.outputs.bump }}
  dataset-count:
    description: How many datasets changed.
    value: ${{ steps.compare.outputs.dataset-count }}
  has-report:
    description: Whether there is any dataset or changed contract to tell of.
    value: ${{ steps.compare.outputs.has-report }}
  report:
    description: The report in Markdown, cut to the size of a comment.
    value: ${{ steps.compare.outputs.report }}
  report-path:
    description: The file with the whole report.
    value: ${{ steps.compare.outputs.report-path }}
  version-files:
    description: The sidecars that were written, one to a line.
    value: ${{ steps.compare.outputs.version-files }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        EXECUTABLE: ${{ inputs.executable }}
        MIRROR: ${{ inputs.mirror }}
        PUBLIC_KEY: ${{ inputs.public-key }}
      run: bash "$GITHUB_ACTION_PATH/action/install"
    - id: compare
      shell: bash
      env:
        EXECUTABLE: ${{ steps.install.outputs.executable }}
        BASE_REF: ${{ inputs.base-ref }}
        PATHS: ${{ inputs.paths }}
        RULES: ${{ inputs.rules }}
        CONFIG: ${{ inputs.config }}
        FAIL_ON: ${{ inputs.fail-on }}
        ALLOW_DECLARED: ${{ inputs.allow-declared }}
        ENGINE: ${{ inputs.engine }}
        DEFAULT_VERSION: ${{ inputs.default-version }}
        WRITE_VERSION: ${{ inputs.write-version }}
        CONSUMER: ${{ inputs.consumer }}
        ANNOTATIONS: ${{ inputs.annotations }}
      run: bash "$GITHUB_ACTION_PATH/action/compare"
    - id: comment
      shell: bash
      env:
        COMMENT: ${{ inputs.comment }}
        TOKEN: ${{ inputs.token }}
        HAS_REPORT: ${{ steps.compare.outputs.has-report }}
        REPORT_PATH: ${{ steps.compare.outputs.report-path }}
      run: bash "$GITHUB_ACTION_PATH/action/comment"
    - id: gate
      shell: bash
      env:
        STATUS: ${{ steps.compare.outputs.status }}
      run: |
        case $STATUS in
          0) ;;
          1) echo "::error::datasemver refused this change. The summary says why." ;;
          *) echo "::error::datasemver could not compare everything. The summary says why." ;;
        esac
        exit "${STATUS:-2}"
