# shellcheck shell=bash
# What every command needs on a fresh Debian 12 machine. Source it. It talks on standard error only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$root/build

say() {
    echo "tepui: $*" >&2
}

fail() {
    say "$@"
    exit 1
}

# help_if_asked ARGUMENT...: a command's help is the comment at its top.
help_if_asked() {
    if [[ ${1:-} == --help || ${1:-} == -h ]]; then
        sed -n '1d; /^#/!q; s/^# \?//p' "$0"
        exit 0
    fi
}

# packages_in GROUP...: lists them, from packages.txt.
packages_in() {
    awk -v groups=" $* " -v cpu="-$(uname -m)" \
        '{ sub(cpu "$", "", $1) } index(groups, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' \
        "$root/bin/lib/packages.txt"
}

# install_packages GROUP...: installs those that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "there is no apt-get, so install the equivalents of bin/lib/packages.txt yourself"
        return
    fi
    local wanted missing as_root=()
    mapfile -t wanted < <(packages_in "$@" | sort -u)
    # shellcheck disable=SC2016
    mapfile -t missing < <(printf '%s\n' "${wanted[@]}" |
        grep -vxFf <(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'))
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be updated"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2 ||
        fail "could not install the packages"
    # Meson looks for optional programs only when it configures.
    [[ ! -f $build/build.ninja ]] || meson setup --reconfigure "$build" "$root" >&2
}

# configure [MESON_OPTION...]: an existing build folder keeps its other options.
# shellcheck disable=SC2120
configure() {
    if [[ ! -f $build/build.ninja ]]; then
        meson setup "$build" "$root" "$@" >&2
    elif (($#)); then
        meson configure "$build" "$@" >&2
    fi
}

# compile NINJA_TARGET...
compile() {
    # shellcheck disable=SC2119
    configure
    ninja -C "$build" -j "$(nproc)" "$@" >&2 || fail "the build failed"
}

# Put before a command, it gives it an X server of its own.
# shellcheck disable=SC2034
on_xvfb=(xvfb-run --auto-servernum --server-args '-screen 0 1280x720x24 -noreset')

has_display() {
    [[ -n ${DISPLAY:-} ]] && xwininfo -root >/dev/null 2>&1
}

# use_sanitized_build address|thread: from here on, `build` is a folder of clang's with those checks. The first
# also has UBSan and the fuzzer's coverage. Assertions are on in both.
use_sanitized_build() {
    local options
    case $1 in
    address) options=('-Db_sanitize=address,undefined' '-Dcpp_args=-fsanitize=fuzzer-no-link -fno-sanitize=function') ;;
    thread) options=(-Db_sanitize=thread) ;;
    *) fail "there is no sanitizer named $1; --help lists them" ;;
    esac
    build=$root/build-$1
    install_packages build sanitize
    [[ -f $build/build.ninja ]] || CXX=${CXX:-clang++-19} \
        configure -Doptimization=1 -Ddebug=true -Db_ndebug=false -Db_lundef=false -Dllvm=disabled "${options[@]}"
    export UBSAN_OPTIONS=${UBSAN_OPTIONS:-halt_on_error=1:print_stacktrace=1}
}
