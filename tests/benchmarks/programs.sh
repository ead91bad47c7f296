# Sourced by the tests of the benchmarks, after lib.sh.
skip_without_cuda

benchmarks() {
    basename -s .cu "$SOURCE_DIR"/benchmarks/*.cu
}

# A size that runs quickly, and leaves the last block partly empty. The two programs whose threads
# race keep their default size.
small_size() {
    case $1 in
    bfs | histogram_global) ;;
    empty) echo 3 ;;
    chase | sgemm) echo 72 ;;
    stencil | transpose) echo 150 ;;
    spmv) echo 3000 ;;
    *) echo 40000 ;;
    esac
}

# expect_pass NAME SIZE [OPTION]...: leaves the trace in trace.jsonl.gz. SIZE may be empty.
expect_pass() {
    benchmark=$1 size=$2
    shift 2
    rm -f trace.jsonl.gz
    run "$WARPSIM" run -o trace.jsonl.gz "$@" "$BUILD_DIR/benchmarks/$benchmark" ${size:+"$size"}
    expect_status 0
    expect_stdout "PASS $benchmark"
}

kernel_records() {
    gzip -dc trace.jsonl.gz | grep '"type":"kernel"'
}
