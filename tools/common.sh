# shellcheck shell=bash
# What the checking scripts share. They run in a throwaway copy of the work tree, so the checkout
# keeps its own builds, and what they download stays in $CACHE for the next run.
set -euo pipefail

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/linloss
TOOLS=$CACHE/tools/bin
# shellcheck disable=SC2034
CORE_TESTS=(tests/core tests/algebra tests/inputs tests/verbs)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

mkdir -p "$CACHE" "$WORK/source"
cd "$(dirname "${BASH_SOURCE[0]}")/.."
git ls-files -z --cached --others --exclude-standard |
    tar --null --ignore-failed-read -T - -cf - | tar -xf - -C "$WORK/source"
cd "$WORK/source"

# requirements GROUP...: what pyproject.toml lists under "build", "dependencies" or an extra.
requirements() {
    python3 - "$@" <<'PYTHON'
import sys, tomllib
with open("pyproject.toml", "rb") as file:
    settings = tomllib.load(file)
groups = settings["project"] | settings["project"]["optional-dependencies"]
groups["build"] = settings["build-system"]["requires"]
print(*(line for group in sys.argv[1:] for line in groups[group]), sep="\n")
PYTHON
}

# need_tools [PACKAGE...]: $TOOLS gets a Python that can build the package and test its core.
need_tools() {
    [[ -x $TOOLS/pip ]] || python3 -m venv "$CACHE/tools"
    "$TOOLS/pip" install -q -r <(requirements build dependencies test-core) "$@"
}

# conda_python PLATFORM SPEC: print the folder of a Python from conda-forge.
conda_python() {
    local prefix=$CACHE/$1-${2/=/-}
    [[ -s $prefix/conda-meta/history ]] ||
        micromamba create -q -y -p "$prefix" -c conda-forge --platform "$1" "$2" >&2 || return
    echo "$prefix"
}

# build_wheel PYTHON FOLDER: make the sdist, then the wheel from the sdist alone.
build_wheel() {
    "$1" -m venv "$2/builder"
    "$2/builder/bin/pip" install -q build
    "$2/builder/bin/python" -m build --quiet --outdir "$2" .
}

# install_and_run_demo PYTHON FOLDER PIP_ARGUMENT...: in a new environment, with no compiler.
install_and_run_demo() {
    "$1" -m venv "$2"
    env -C "$2" PATH="$2/bin" pip install -q --only-binary :all: "${@:3}"
    env -C "$2" PATH="$2/bin" linloss demo | grep -F 62.5 | tail -n 1
}

# run_checks CHECK...: call check_CHECK for each. One that fails does not stop the rest.
run_checks() {
    local check start outcome report=() status=0
    for check; do
        echo "=== $check"
        start=$SECONDS
        set +e
        (
            set -e
            "check_${check//-/_}"
        )
        outcome=$?
        set -e
        if ((outcome)); then outcome=FAILED status=1; else outcome=ok; fi
        report+=("$(printf '%-14s %-6s %4d s' "$check" "$outcome" $((SECONDS - start)))")
    done
    printf '%s\n' "${report[@]}"
    return $status
}
