# Sourced by the other scripts. `prepare [EXTRAS]` leaves the project installed in .venv, and $bin set.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

is_recent() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

find_python() {
    for name in ${PYTHON:+"$PYTHON"} python3 python python3.14 python3.13 python3.12 python3.11; do
        if is_recent "$name"; then
            echo "$name"
            return
        fi
    done
    echo "Python 3.11 or newer was not found on PATH. Install it, or set PYTHON to its path." >&2
    return 1
}

find_bin() {
    bin=$venv/bin
    if [ -d "$venv/Scripts" ]; then bin=$venv/Scripts; fi
}

prepare() {
    extras=${1:-}
    find_bin
    if ! is_recent "$bin/python"; then
        python=$(find_python)
        echo "Making an environment in $venv" >&2
        if ! "$python" -m venv --clear "$venv" >&2; then
            rm -rf "$venv"
            echo "$python cannot make an environment. On Debian or Ubuntu, install python3-venv." >&2
            return 1
        fi
        find_bin
    fi

    # The folder is part of the stamp, since an editable install points at it.
    wanted=$({ echo "$root $extras"; cat "$root/requirements.txt" "$root/pyproject.toml"; } | cksum)
    stamp=$venv/installed${extras:+-with-extras}
    if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
        echo "Installing the project and what it needs. The first time, this takes a few minutes." >&2
        "$bin/python" -m pip --version >/dev/null 2>&1 || "$bin/python" -m ensurepip >&2
        (cd "$root" && "$bin/python" -m pip install --quiet --disable-pip-version-check \
            --editable ".${extras:+[$extras]}" >&2)
        echo "$wanted" >"$stamp"
    fi
}

prepare_for_tests() {
    prepare dev,embeddings,mcp,postgres,templates
}
