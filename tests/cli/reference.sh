# The generated pages match the tables.
. "${0%/*}/../support/lib.sh"

for page in options counters; do
    run "$BUILD_DIR/src/cli/reference" $page
    expect_status 0
    diff -u "$SOURCE_DIR/docs/$page.md" "$stdout" || fail "docs/$page.md is stale; run 'make docs'"
done
