#!/bin/sh
# `warpsim run`: its options, what passes through it, and where traces go.
. "${0%/*}/../support/lib.sh"

run "$WARPSIM" run --help
expect_status 0
expect_stdout --stop-after

# refused TEXT ARGUMENT...
refused() {
    text=$1
    shift
    run "$WARPSIM" run "$@"
    expect_error 125 "$text"
    expect_equal "$(cat "$stdout")" ''
}

refused 'name a program' --gpu v100
refused "did you mean '--functional'" --functionl echo
refused "not '0'" --threads 0 echo
refused "not '4O'" --threads 4O echo
refused sm.count --set sm.count=4O echo
refused 'N-M' --launches add:3-2 echo
refused 'counts no cycles' --stop-after cycles=5 --functional echo
refused 'times nothing' --functional --launches add echo
refused 'not on PATH' no-such-program
refused 'not a file' ./
refused 'cannot write the trace' -o missing/trace.jsonl.gz echo started
refused 'it is a folder' -o . echo started
echo data >input.gz
echo notes >notes.txt
refused 'not executable' ./notes.txt
refused 'which this run reads' -o input.gz cat ./input.gz
refused 'not a trace' -o notes.txt echo started
expect_equal "$(cat input.gz notes.txt | xargs)" 'data notes'
rm input.gz notes.txt

if [ -z "$NVCC" ]; then
    refused 'built without a CUDA toolkit' echo started
    exit
fi
mkdir "$scratch/temporary"
export TMPDIR="$scratch/temporary"

# A program that never uses CUDA sees nothing of warpsim.
echo input | run "$WARPSIM" run sh -c 'cat; printf "[%s]" "$@"' sh --gpu '' 'a b'
expect_equal "$(cat "$stdout")" "$(printf 'input\n[--gpu][][a b]')"
expect_stderr 'no kernel ran'
expect_equal "$(ls)" ''
run "$WARPSIM" run -- sh -c 'exit 7'
expect_status 7
run "$WARPSIM" run sh -c 'kill -TERM $$'
expect_status 143
# As a checksum, so that a failure does not put the environment in the log.
show_environment='env | grep -vE "^(LD_PRELOAD|LD_LIBRARY_PATH|_)=" | sort | cksum'
run sh -c "$show_environment"
plain_environment=$(cat "$stdout")
run "$WARPSIM" run sh -c "$show_environment"
expect_equal "$(cat "$stdout")" "$plain_environment"
run env LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verify_asan_link_order=0 "$WARPSIM" run sh -c 'echo "$LD_PRELOAD"'
expect_stdout libm.so.6:

mkfifo "$scratch/ready"
"$WARPSIM" run sh -c 'trap "exit 9" TERM; echo >"$0"; while :; do sleep 0.05; done' "$scratch/ready" 2>/dev/null &
read -r _ <"$scratch/ready"
kill -TERM $!
wait $!
expect_equal $? 9

printf '#!/bin/sh\r\n' >windows.sh && chmod +x windows.sh
refused 'LF line endings' ./windows.sh

cp "$BUILD_DIR/tests/cuda-api/launches" 'my café'
program='./my café'
refused "did you mean $program?" 'my café'
refused 'which this run reads' -o "$program" "$program"

# A default name never overwrites.
run "$WARPSIM" run "$program" ab
expect_status 0
expect_equal "$(xargs <"$stdout")" 'started total 11'
expect_stderr 'maths::add<10>'
expect_stderr 'trace written to my café.jsonl.gz'
run "$WARPSIM" run "$program" a
expect_equal "$(count_records 'my café.jsonl.gz' kernel)" 2
expect_equal "$(count_records 'my café.2.jsonl.gz' kernel)" 1

# -o does, and each further process gets a name beside it, wherever that process runs.
echo old >out.jsonl.gz
run "$WARPSIM" run -o out.jsonl.gz sh -c 'cd /; "$0"; "$0" a; "$0" aaa' "$PWD/$program"
expect_stderr_lines 2 'trace written to'
expect_equal "$(count_records out.jsonl.gz kernel)" 1
expect_equal "$(count_records out.2.jsonl.gz kernel)" 3

run "$WARPSIM" run -o /dev/null "$program" a
expect_status 0
expect_stderr add_one
run "$WARPSIM" run -o /dev/full "$program" a
expect_error 125 'No space left'

run "$WARPSIM" run -o out.jsonl.gz "$program" aak
expect_status 137
expect_equal "$(count_records out.jsonl.gz kernel)" 2

# expect_timed FLAGS OPTION...: which of five launches are timed.
expect_timed() {
    flags=$1
    shift
    run "$WARPSIM" run -o out.jsonl.gz "$@" "$program" ababa
    expect_stdout 'total 23'
    expect_equal "$(gzip -dc out.jsonl.gz | sed -n 's/.*"timed":\(.\).*/\1/p' | tr -d '\n')" "$flags"
}
expect_timed ttttt --threads 2
expect_timed fffff --functional
expect_timed ftftf --launches add
expect_timed fttft --launches 'add_*:2-' --launches maths::add:1
expect_stderr_lines 0 'matched no launch'
expect_timed fffff --launches nothing --launches add:3
expect_stderr_lines 2 'matched no launch'

run "$WARPSIM" run -o out.jsonl.gz --stop-after launches=2 "$program" aaaa
expect_status 0
expect_equal "$(cat "$stdout")" started
expect_equal "$(count_records out.jsonl.gz kernel)" 2
expect_equal "$(count_records out.jsonl.gz end)" 1

expect_equal "$(ls "$TMPDIR")" ''
