- name: Prepare a self-contained build
  shell: bash
  env:
    TARGET: ${{ join(matrix.targets, ' ') }}
  run: |
    rustup toolchain install 1.95 --profile minimal --target "$TARGET"
    rustup default 1.95
    release/flags "$TARGET" >>"$GITHUB_ENV"
    release/notices "$TARGET" >THIRD-PARTY-NOTICES.txt
