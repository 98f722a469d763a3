#!/bin/sh
# Installs datasemver for this user, on macOS or on Linux with any C library.
#   DATASEMVER_INSTALL_DIR   the folder to install in [default: ~/.local/bin]
#   DATASEMVER_DOWNLOAD_URL  a mirror: the web folder that holds the archives and their .sha256 files
set -eu

fail() {
  echo "error: $1" >&2
  exit 2
}

has() {
  command -v "$1" >/dev/null
}

target() {
  case $(uname -m) in
    x86_64 | amd64) machine=x86_64 ;;
    aarch64 | arm64) machine=aarch64 ;;
    *) fail "there is no release for $(uname -m); build it with cargo" ;;
  esac
  case $(uname -s) in
    # That executable is static, so it runs on musl too.
    Linux) echo "$machine-unknown-linux-gnu" ;;
    Darwin) echo "$machine-apple-darwin" ;;
    *) fail "this installer is for Linux and macOS; on Windows, use the PowerShell one or the MSI" ;;
  esac
}

# Alpine has only BusyBox's wget.
download() {
  if has curl; then
    curl --fail --silent --show-error --location --output "$scratch/$1" --url "${address%/}/$1"
  elif has wget; then
    wget -q -O "$scratch/$1" "${address%/}/$1"
  else
    fail "curl or wget is needed"
  fi || fail "$1 could not be downloaded"
}

checksum() {
  if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

main() {
  [ $# = 0 ] || fail "this installer takes no arguments; DATASEMVER_INSTALL_DIR names the folder to install in"
  address=${DATASEMVER_DOWNLOAD_URL:-@ADDRESS@}
  folder=${DATASEMVER_INSTALL_DIR:-$HOME/.local/bin}
  name=datasemver-$(target)

  # Within the folder, so that the executable takes its place by a rename, whole or not at all.
  mkdir -p "$folder"
  scratch=$(mktemp -d "$folder/.datasemver.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 2' HUP INT TERM

  download "$name.tar.gz"
  download "$name.tar.gz.sha256"
  actual=$(checksum <"$scratch/$name.tar.gz")
  expected=$(head -n 1 "$scratch/$name.tar.gz.sha256" | cut -d ' ' -f 1)
  if [ -z "$actual" ] || [ "$actual" != "$expected" ]; then
    fail "$name.tar.gz does not match its checksum; nothing was installed"
  fi
  tar -xzof "$scratch/$name.tar.gz" -C "$scratch"
  mv -f "$scratch/$name/datasemver" "$folder/datasemver"

  echo "Installed $folder/datasemver."
  if [ -n "${GITHUB_PATH:-}" ]; then echo "$folder" >>"$GITHUB_PATH"; fi
  case :$PATH: in
    *:"$folder":*) ;;
    *) echo "To put it on your path, add this to your shell's profile: export PATH=\"$folder:\$PATH\"" ;;
  esac
}

# Last, so that a download of this script that is cut short runs nothing.
main "$@"
