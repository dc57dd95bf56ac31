#!/bin/bash
# Usage: test-mersenne.sh PROGRAM [--long]
# Finds known factors on the back end that GMPGPU_BACKEND names. --long suits a GPU, and prints the rates.
source "$(dirname "$0")/test-common.sh"
program=$1

search() { GMPGPU_REPORT=$scratch/report "$program" "$@" 2>"$scratch/rate" | xargs && ((PIPESTATUS[0] == 0)); }

# finds P BITS [FACTOR...]
finds() {
    expect 0 "${*:3}" search "$1" "$2"
    [[ $GMPGPU_BACKEND != cuda ]] || on_device "$scratch/report"
}

if [[ ${2-} == --long ]]; then
    finds 73 37 439 2298041 && cat "$scratch/rate"
    finds 82589933 57 && cat "$scratch/rate" # A Mersenne prime.
    finds 37 34 223 616318177
else
    finds 5 128 31
    finds 11 128 23 89
    finds 29 19 233 1103 2089 # 233 * 1103 also divides, and is in the range.
    finds 113 16 3391 23279   # The next, 65993, is just beyond it.
    finds 4294967291 40 8589934583
    [[ $GMPGPU_BACKEND != host ]] || finds 71 28 228479 48544121 212885833
fi

for arguments in '' 11 '3 8' '15 8' '-11 8' '11x 8' '11 0' '11 129' '4294967311 40' '11 8 8'; do
    expect 2 'Usage: mersenne*' "$program" $arguments
done
to_full_disk() { "$program" "$@" >/dev/full; }
expect 1 '*cannot write the factors: No space*' to_full_disk 11 8
finish "mersenne, $GMPGPU_BACKEND"
