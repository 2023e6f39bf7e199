# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each task needs. Sourced by ./dev.

BUILD_PACKAGES=(
  g++ cmake ninja-build ccache pkgconf libzookeeper-mt-dev libboost1.81-dev libfmt-dev libspdlog-dev
  nlohmann-json3-dev libre2-dev libcli11-dev libgtest-dev libgmock-dev
)
SERVER_PACKAGES=(zookeeper curl)
TEST_PACKAGES=(procps)
KAFKA_PACKAGES=(maven default-jdk-headless)
LINT_PACKAGES=(clang-format-19 clang-tidy-19 shellcheck shfmt git)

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

  local as_root=()
  if ((EUID == 0)); then
    echo "Installing: ${missing[*]}"
  elif command -v sudo >/dev/null; then
    echo "Installing, through sudo: ${missing[*]}"
    as_root=(sudo)
  else
    echo "error: packages are missing, and there is no sudo; as root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
