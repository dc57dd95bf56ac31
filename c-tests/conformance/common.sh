# Sourced with LIBRARY_FOLDER and WORK_FOLDER as the first arguments. Fetches and configures GMP's sources,
# and enters the configured folder. The suite also tests internal functions, so it must be that of the
# system's GMP release; the crate gmp-mpfr-sys carries it.

here=$(dirname "$(realpath "$0")")
library=$(realpath "$1")
cc=${CC:-cc}

release=$(printf '#include <gmp.h>\n__GNU_MP_VERSION.__GNU_MP_VERSION_MINOR\n' | $cc -E -P -x c - | tail -n 1 | tr -d ' ')
case $release in
6.2) crate=1.4.13 ;;
6.3) crate=1.7.1 ;;
*) echo "gmpgpu: no test suite is known for GMP $release; add its gmp-mpfr-sys version to $here/common.sh" >&2 && exit 1 ;;
esac

mkdir -p "$2/$release/fetch/src"
cd "$2/$release"
touch fetch/src/lib.rs
cat >fetch/Cargo.toml <<END
[workspace]
[package]
name = "fetch"
edition = "2021"
[dependencies]
gmp-mpfr-sys = "=$crate"
END
unpacked=$(cargo metadata --quiet --format-version 1 --manifest-path fetch/Cargo.toml |
    grep -o "/[^\"]*/gmp-mpfr-sys-$crate/" | head -n 1)
source=$(echo "$unpacked"gmp-*)

if [ ! -f Makefile ]; then
    echo "Configuring the tests of GMP $release"
    # A fat GMP chooses its thresholds at run time, and the tests size their buffers by them.
    fat=disable
    if nm -D "$($cc -print-file-name=libgmp.so.10)" | grep -q __gmpn_cpuvec; then fat=enable; fi
    # GMP's probes of the compiler predate C23.
    sh "$source/configure" --enable-cxx --$fat-fat CC="$cc -std=gnu17" >configure.log
fi
make -s --eval='.SECONDEXPANSION:' --eval='headers: $$(BUILT_SOURCES)' headers >headers.log

programs_in() {
    for folder; do
        for program in $(make -s -C "$folder" --no-print-directory --eval='list: ; @echo $(check_PROGRAMS)' list); do
            printf '%s ' "$folder/$program"
        done
    done
}

# run_programs [OPTION FOR MAKE...]: builds and runs $programs, and counts those that passed and failed.
run_programs() {
    echo "Building and running $(echo $programs | wc -w) programs"
    make -s -j"$(nproc)" -f "$here/suite.mk" SOURCE="$source" LIBRARY_FOLDER="$library" PROGRAMS="$programs" "$@"
    passed=0 failed=0
    for program in $programs; do
        if [ "$(cat "$program.status")" = 0 ]; then
            passed=$((passed + 1))
        else
            failed=$((failed + 1))
            echo "FAILED $program: see $PWD/$program.log"
        fi
    done
}

# bound_to LIBRARY PROGRAM...: the loader's record of the symbols that it bound there, each at its first call.
bound_to() {
    target=$1 && shift
    for caller; do cat "$caller".bindings.*; done |
        sed -n "s|.*binding file tests/.* to .*/$target .*symbol .\([a-z0-9_]*\).*|\1|p" | sort -u
}
