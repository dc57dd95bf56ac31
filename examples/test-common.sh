# What the examples' test scripts share.

set -u
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checks=0 failures=0

# expect STATUS PATTERN COMMAND...: the command exits with STATUS, and what it prints matches PATTERN.
expect() {
    local status=$1 pattern=$2 output actual
    output=$("${@:3}" 2>&1)
    actual=$?
    checks=$((checks + 1))
    # shellcheck disable=SC2053 # The right-hand side is meant as a pattern.
    [[ $actual == "$status" && $output == $pattern ]] && return
    printf 'FAILED: %.200s\nexpected status %s and: %s\ngot status %s and: %s\n' \
        "${*:3}" "$status" "$pattern" "$actual" "$output"
    failures=$((failures + 1))
}

# on_device REPORT: the device ran some calls, and the host none.
on_device() { expect 0 '' test "$(grep -Ec '"device_calls": *[1-9]|"host_calls": *0,' "$1")" = 2; }

# finish NAME
finish() {
    echo "$1: $((checks - failures)) passed, $failures failed"
    ((failures == 0))
}
