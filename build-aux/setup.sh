# shellcheck shell=bash
# What the other scripts share: the Debian packages that they need, and the build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  gcc libc6-dev meson pkg-config gettext libadwaita-1-dev libgtk-4-dev libcurl4-openssl-dev libdeflate-dev
  libdw-dev libdwarf-dev libelf-dev libiberty-dev liblz4-dev liblzma-dev libzstd-dev adwaita-icon-theme librsvg2-common
  fonts-cantarell libgtksourceview-5-dev desktop-file-utils shared-mime-info gtk-update-icon-cache
  libarchive-dev libbabeltrace2-dev libcapstone-dev libcsv-dev libsqlite3-dev libyajl-dev
)

# Installs the packages named, if they are missing.
install_only() {
  local package missing=() as_root=()

  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# The same, with the build's packages too.
install_packages() {
  install_only "${build_packages[@]}" "$@"
}

# fetch_sources RELEASE ARGUMENT...: runs "apt-get source" here, without touching the system's lists.
fetch_sources() {
  local private=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")

  mkdir -p lists/partial
  apt-get indextargets --format "deb-src \$(REPO_URI) $1 main" 'Identifier: Packages' 'Label: Debian' | sort -u >sources.list
  apt-get "${private[@]}" update
  apt-get "${private[@]}" source "${@:2}" >/dev/null
}

# build FOLDER [MESON_OPTION...]
build() {
  local folder=$1
  shift
  [[ -e $folder/build.ninja ]] || meson setup "$folder" "$root" "$@" >&2
  ninja -C "$folder" >&2
}
