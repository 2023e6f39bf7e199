# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each task needs. Sourced by ./dev.

BUILD_PACKAGES=(
  g++ cmake ninja-build pkgconf libzookeeper-mt-dev libboost1.81-dev libfmt-dev libspdlog-dev
  nlohmann-json3-dev libre2-dev libsqlite3-dev libcli11-dev prometheus-cpp-dev libgtest-dev
  libyaml-dev librapidcheck-dev libbenchmark-dev libboost-url1.81-dev libssl-dev libsasl2-dev libkrb5-dev
)
SERVER_PACKAGES=(zookeeper curl libsasl2-modules)
PACKAGING_PACKAGES=(dpkg-dev file)
DIST_PACKAGES=(cmake ninja-build pkgconf dpkg-dev file gcc libc6-dev make tcl python3-six unicode-data rpm)
# To run what is shipped: on glibc 2.28 alone, and under a systemd of our own.
SHIPPED_TEST_PACKAGES=(bubblewrap cpio mmdebstrap procps systemd-container)
TEST_PACKAGES=("${PACKAGING_PACKAGES[@]}" systemd openssl chromium chromium-driver git musl zsh)
# The KDC itself is only unpacked; these are what it and its clients need.
KERBEROS_PACKAGES=(krb5-user libkadm5srv-mit12 libkdb5-10 libverto-libev1)
KAFKA_PACKAGES=(maven default-jdk-headless)
SANITIZER_PACKAGES=(clang-19 libclang-rt-19-dev llvm-19)
LINT_PACKAGES=(clang-format-19 shellcheck shfmt checkstyle git default-jdk-headless)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The task needs the equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID == 0)); then
    echo "Installing: ${missing[*]}"
  elif command -v sudo >/dev/null; then
    echo "Installing, through sudo: ${missing[*]}"
  else
    echo "error: packages are missing, and there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# unpack_package PACKAGE DIR TAR_ARGUMENT...
# For a program that Debian ships only in a package whose installation would start a service.
unpack_package() {
  local package=$1 dir=$2
  shift 2
  mkdir -p "$dir"
  download() { (cd "$dir" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package"); }
  download 2>/dev/null || {
    echo "Updating the package lists, through sudo if need be"
    as_root apt-get update -qq
    download
  }
  dpkg-deb --fsys-tarfile "$dir/$package"_*.deb | tar -x -C "$dir" "$@"
  rm "$dir/$package"_*.deb
}

# Puts promtool and a Kerberos KDC into build/tools.
fetch_tools() {
  local dir=build/tools
  command -v promtool >/dev/null || [[ -x $dir/promtool ]] ||
    unpack_package prometheus "$dir" --strip-components 3 ./usr/bin/promtool
  install_packages "${KERBEROS_PACKAGES[@]}"
  [[ -x $dir/kadmin.local ]] || {
    unpack_package krb5-kdc "$dir" --transform 's,.*/,,' --wildcards '*/sbin/krb5kdc' '*/kdb5_util' '*/db2.so'
    unpack_package krb5-admin-server "$dir" --strip-components 3 ./usr/sbin/kadmin.local
  }
}

# need_micromamba COMPLAINT
need_micromamba() {
  command -v micromamba >/dev/null && return
  echo "error: $1" >&2
  exit 1
}

# Kafka before 2.1 needs Java 8, which Debian 12 lacks. Puts conda-forge's into build/java8, unless JAVA8_HOME has one.
fetch_java8() {
  [[ -x ${JAVA8_HOME:-build/java8}/bin/java ]] && return
  need_micromamba "the tests on old Kafka need Java 8; install micromamba, or name a JDK 8 in JAVA8_HOME"
  micromamba create --yes --quiet --prefix "$PWD/build/java8" --channel conda-forge --no-deps openjdk=8 >/dev/null
}

# From release 22, clang-tidy passes over the system's headers, which halves its time. Puts conda-forge's into build/tidy.
fetch_clang_tidy() {
  [[ -d build/tidy/lib/clang ]] && return
  need_micromamba "the linter needs clang-tidy 22; install micromamba"
  micromamba create --yes --quiet --prefix "$PWD/build/tidy" --channel conda-forge clang-tools=22.1 >/dev/null
  # For the compiler's own headers. With its dependencies it would bring another C library's.
  micromamba install --yes --quiet --prefix "$PWD/build/tidy" --channel conda-forge --no-deps clang-22=22.1 >/dev/null
}
