- id: datasemver
  name: datasemver
  description: Refuses a breaking change to a dataset until its sidecar declares it. Needs datasemver on the PATH.
  language: system
  entry: datasemver git --staged --whole-branch
  args: [--fail-on, major, --allow-declared]
  pass_filenames: false
  # A commit that only deletes a dataset has no file to match.
  always_run: true
