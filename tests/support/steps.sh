# shellcheck shell=bash
# Sourced by tests that are scripts: stops at the first failure, and works in a temporary folder.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect STATUS PATTERN COMMAND...: the command ends with that status, and all its standard output matches the pattern.
expect() {
    local wanted=$1 pattern=$2 status=0 output
    shift 2
    output=$("$@" | tr -d '\r') || status=$?
    # shellcheck disable=SC2053
    if [[ $status != "$wanted" || $output != $pattern ]]; then
        printf '%s\nended with %s (not %s) or did not print "%s":\n%s\n' "$*" "$status" "$wanted" "$pattern" "$output" >&2
        exit 1
    fi
}
