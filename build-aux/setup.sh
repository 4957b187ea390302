# shellcheck shell=bash
# What the other scripts share: the Debian packages that they need, and the build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  gcc libc6-dev meson pkg-config gettext libadwaita-1-dev libgtk-4-dev libcurl4-openssl-dev libdeflate-dev
  libdwarf-dev libelf-dev libiberty-dev liblz4-dev liblzma-dev libzstd-dev adwaita-icon-theme librsvg2-common
  fonts-cantarell libgtksourceview-5-dev
)

# Installs the build's packages and those named, if they are missing.
install_packages() {
  local package missing=() as_root=()

  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: ${build_packages[*]} $*" >&2
    return
  fi
  for package in "${build_packages[@]}" "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# build FOLDER [MESON_OPTION...]
build() {
  local folder=$1
  shift
  [[ -e $folder/build.ninja ]] || meson setup "$folder" "$root" "$@" >&2
  ninja -C "$folder" >&2
}
