#!/bin/sh
# Puts nats-server (2.10 or later) and redis-server in .tools/bin, without installing anything.
# Each comes from PATH if it is there, else from the system's apt sources.
set -eu
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
mkdir -p "$tools/bin"

usable() {
    version=$("$1" --version 2>/dev/null) || return 1
    case $version in *"nats-server: v1."* | *"nats-server: v2."[0-9].*) return 1 ;; esac
}

# apt with package lists of its own, which needs no root. $apt_options may swap the sources.
private_apt() {
    # shellcheck disable=SC2086
    apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
        -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" $apt_options "$@"
}

use_sources() {
    work="$tools/apt/$1" apt_options=$2
    mkdir -p "$work/lists/partial" "$work/cache/archives/partial"
    private_apt update
}

# Unpacks packages, and writes a launcher that finds the libraries among them.
unpack() {
    program=$1 && shift
    (cd "$work" && rm -f ./*.deb && private_apt download "$@")
    for package in "$work"/*.deb; do dpkg-deb -x "$package" "$tools/root"; done
    cat >"$tools/bin/$program" <<LAUNCHER
#!/bin/sh
export LD_LIBRARY_PATH="$tools/root/usr/lib/$(uname -m)-linux-gnu"
exec "$(find "$tools/root/usr/bin" "$tools/root/usr/sbin" -name "$program" 2>/dev/null)" "\$@"
LAUNCHER
    chmod +x "$tools/bin/$program"
}

from_apt() {
    use_sources system ""
    # The package, with whatever it needs that this machine lacks.
    needed=$(private_apt --simulate --no-install-recommends install "$1" | awk '/^Inst/ {print $2}')
    # shellcheck disable=SC2086
    [ -z "$needed" ] || unpack "$1" $needed
    usable "$tools/bin/$1" && return

    # Debian 12's nats-server is too old, and Debian 13's runs on it.
    # shellcheck disable=SC2016
    mirror=$(private_apt indextargets --format '$(REPO_URI)' 'Label: Debian' | head -1)
    [ -n "$mirror" ] || return 0
    echo "deb $mirror trixie main" >"$tools/trixie.list"
    use_sources trixie "-o Dir::Etc::SourceList=$tools/trixie.list -o Dir::Etc::SourceParts=-"
    unpack "$1" "$1"
}

for server in nats-server redis-server; do
    usable "$tools/bin/$server" && continue
    rm -f "$tools/bin/$server"
    if usable "$server"; then
        ln -s "$(command -v "$server")" "$tools/bin/$server"
    elif command -v apt-get >/dev/null; then
        echo "Fetching $server into .tools"
        from_apt "$server"
    fi
    usable "$tools/bin/$server" || {
        echo "Could not fetch $server. Put it on PATH (nats-server 2.10 or later)." >&2
        exit 1
    }
done
rm -rf "$tools/apt" "$tools/trixie.list"
