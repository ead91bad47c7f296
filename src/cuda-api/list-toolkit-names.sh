#!/bin/sh
# usage: list-toolkit-names.sh LIST INCLUDE_FOLDER LIBCUDART
# Prints one of the lists that the CUDA libraries are built from, taken from a CUDA toolkit.
set -eu
export LC_ALL=C
list=$1 include=$2 runtime=$3

# Each filter ends in grep, which fails the build if nothing was found.
runtime_functions() {
    nm -D --defined-only "$runtime" | awk '$2 == "T" { sub(/@.*/, "", $3); print $3 }' | sort -u |
        grep cuda
}

# words_in HEADER PATTERN [COMPILER FLAG]
words_in() {
    $CC -E -P -I "$include" ${3:+"$3"} "$include/$1" | tr -c 'A-Za-z0-9_' '\n' | sort -u | grep -x "$2"
}

case $list in
libcudart.map)
    echo "${runtime##*/} { global:"
    runtime_functions | sed 's/$/;/' | grep .
    echo 'local: *; };'
    ;;
runtime_functions.def)
    # Sorted, for binary search. A variant for per-thread default streams follows its function.
    runtime_functions | awk '{
        known[$1]; plain = $1; sub(/_pt(sz|ds)$/, "", plain)
        if (plain != $1 && plain in known) print "VARIANT(" $1 ", " plain ")"
        else print "FUNCTION(" $1 ")"
    }' | grep .
    ;;
driver_functions.def)
    # The first flag uncovers old versions of functions; the second their per-thread variants.
    for flag in -D__CUDA_API_VERSION_INTERNAL -DCUDA_API_PER_THREAD_DEFAULT_STREAM -DNDEBUG; do
        words_in cuda.h 'cu[A-Z].*' $flag
    done | sort -u | sed 's/.*/FUNCTION(&)/' | grep .
    ;;
error_names.def)
    words_in driver_types.h 'cudaError[A-Z].*' | sed 's/.*/ERROR_NAME(&)/' | grep .
    ;;
*)
    echo "$0: unknown list $list" >&2
    exit 2
    ;;
esac
