// Loads and stores of each type and width in each state space, and variables.
#include "cuda-sim/modes.h"
#include "cuda-sim/ptx/types.h"

#define THREADS 37
#define SLOT_BYTES 16

typedef struct Space {
    const char *suffix, *setup; // leaves the address of the thread's own slot in %d0
} Space;

static const Space spaces[] = {
    {".global", "mad.wide.u32 %d0, %t, 16, %in; add.u64 %d0, %d0, 4096;"},
    {"", "mad.wide.u32 %d0, %t, 16, %in; add.u64 %d0, %d0, 4096;"},
    {".shared", "mov.u64 %d0, s; mad.wide.u32 %d0, %t, 16, %d0;"},
    {"", "cvta.shared.u64 %d0, s; mad.wide.u32 %d0, %t, 16, %d0;"},
    {".local", "mov.u64 %d0, l;"},
    {"", "cvta.local.u64 %d0, l;"},
};

static const PtxType types[] = {TYPE_b8,  TYPE_u8,  TYPE_s8,  TYPE_b16, TYPE_u16,
                                TYPE_s16, TYPE_b32, TYPE_u32, TYPE_s32, TYPE_f32,
                                TYPE_b64, TYPE_u64, TYPE_s64, TYPE_f64};

// Each access has a record in `out` for each thread: four loaded registers, then a stored slot.
typedef struct Record {
    uint64_t loaded[4];
    uint8_t stored[SLOT_BYTES];
} Record;

static void write_access(FILE *out, const char *space, PtxType type, unsigned length) {
    const char *name = ptx_types[type].name;
    const char *vector = length == 4 ? ".v4" : length == 2 ? ".v2" : "";
    const char *values = length == 4 ? "{%d4, %d5, %d6, %d7}" : length == 2 ? "{%d4, %d5}" : "%d4";
    fprintf(out, "mov.b64 %%d5, 0; mov.b64 %%d6, 0; mov.b64 %%d7, 0;\n");
    fprintf(out, "st%s.v2.b64 [%%d0], {%%d2, %%d3};\n", space);
    fprintf(out, "ld%s%s.%s %s, [%%d0];\n", space, vector, name, values);
    fprintf(out, "st%s.v2.b64 [%%d0], {-1, -1};\n", space);
    fprintf(out, "st%s%s.%s [%%d0], %s;\n", space, vector, name, values);
    fprintf(out, "ld%s.v2.b64 {%%d8, %%d9}, [%%d0];\n", space);
    fputs("st.global.v2.b64 [%d1], {%d4, %d5}; st.global.v2.b64 [%d1+16], {%d6, %d7};"
          "st.global.v2.b64 [%d1+32], {%d8, %d9};\n",
          out);
}

static Record expected_record(uint32_t t, PtxType type, unsigned length) {
    uint32_t words[4] = {input_word(4 * t), input_word(4 * t + 1), input_word(4 * t + 2),
                         input_word(4 * t + 3)};
    size_t bytes = ptx_types[type].bytes;
    Record record = {0};
    for (unsigned i = 0; i < length; i++) {
        memcpy(&record.loaded[i], (uint8_t *)words + i * bytes, bytes);
        if (ptx_types[type].class == CLASS_SIGNED && record.loaded[i] >> (bytes * 8 - 1))
            record.loaded[i] |= ~low_bits(bytes * 8);
    }
    memset(record.stored, 0xff, SLOT_BYTES);
    memcpy(record.stored, words, length * bytes);
    return record;
}

static void check_type(const Space *space, PtxType type) {
    Record expected[3 * THREADS];
    size_t count = 0, size;
    char *ptx;
    FILE *out = open_memstream(&ptx, &size);
    REQUIRE(out);
    fprintf(out, "%s%s\n",
            KERNEL_START ".shared .align 16 .b8 s[1024]; .local .align 16 .b8 l[16];"
                         "mad.wide.u32 %d1, %t, 16, %in; ld.global.nc.v2.b64 {%d2, %d3}, [%d1];"
                         "mad.wide.u32 %d1, %t, 48, %out;",
            space->setup);
    for (unsigned length = 1; length <= 4 && length * ptx_types[type].bytes <= SLOT_BYTES;
         length *= 2) {
        write_access(out, space->suffix, type, length);
        fprintf(out, "add.u64 %%d1, %%d1, %zu;\n", THREADS * sizeof(Record));
        for (uint32_t t = 0; t < THREADS; t++)
            expected[count++] = expected_record(t, type, length);
    }
    fputs("}", out);
    fclose(out);
    uint32_t words[BUFFER_WORDS];
    memcpy(words, expected, count * sizeof(Record));
    FOR_EACH_MODE (bench, ptx)
        if (!check_launch(bench, 1, THREADS, words, count * sizeof(Record) / sizeof(uint32_t),
                          __FILE__, __LINE__))
            printf("with .%s and %s\n", ptx_types[type].name, space->setup);
    free(ptx);
}

TEST(every_type_and_width_in_every_space) {
    for (size_t space = 0; space < ARRAY_LENGTH(spaces); space++)
        for (size_t type = 0; type < ARRAY_LENGTH(types); type++)
            check_type(&spaces[space], types[type]);
}

TEST(adjacent_narrow_accesses_touch_only_their_own_bytes) {
    CHECK_WORDS(KERNEL_START "cvt.u64.u32 %d0, %t; add.u64 %d1, %in, %d0; add.u64 %d2, %out, %d0;"
                             "ld.global.s8 %r0, [%d1]; st.global.u8 [%d2], %r0; }",
                1, 34, 10,
                t < 8    ? input_word(t)
                : t == 8 ? input_word(t) & 0xffff
                         : 0);
}

TEST(the_last_lane_wins_a_store_to_one_address) {
    CHECK_THREADS(KERNEL("st.global.u32 [%in], %t; ld.global.u32 %r0, [%in];"), 32, 31);
}

// Lanes point in turn to global, shared and local memory, and to a second allocation.
#define MIXED_POINTER                                                                              \
    ".shared .u32 s[32]; .local .u32 l[32]; and.b32 %r1, %t, 3; mov.u64 %d0, %in;"                 \
    "setp.eq.u32 %p0, %r1, 1; @%p0 cvta.shared.u64 %d0, s;"                                        \
    "setp.eq.u32 %p0, %r1, 2; @%p0 cvta.local.u64 %d0, l;"                                         \
    "setp.eq.u32 %p0, %r1, 3; @%p0 mov.u64 %d0, %out; mad.wide.u32 %d0, %t, 4, %d0;"

TEST(one_generic_access_may_reach_several_spaces) {
    CHECK_THREADS(KERNEL(MIXED_POINTER
                         "st.u32 [%d0], %t; ld.u32 %r0, [%d0];"
                         "isspacep.shared %p1, %d0; cvta.to.shared.u64 %d1, %d0;"
                         "@%p1 ld.shared.u32 %r2, [%d1]; @%p1 mad.lo.u32 %r0, %r2, 100, %r0;"
                         "isspacep.local %p2, %d0; cvta.to.local.u64 %d1, %d0;"
                         "@%p2 ld.local.u32 %r2, [%d1]; @%p2 mad.lo.u32 %r0, %r2, 200, %r0;"
                         "isspacep.global %p3, %d0; @%p3 neg.s32 %r0, %r0;"),
                  32,
                  t % 4 == 1   ? 101 * t
                  : t % 4 == 2 ? 201 * t
                               : -t);
    CHECK_THREADS(
        KERNEL(MIXED_POINTER "st.u32 [%d0], %t; ld.u32 %d0, [%d0]; cvt.u32.u64 %r0, %d0;"), 32, t);
}

TEST(a_load_sees_the_stores_and_atomics_just_before_it) {
    CHECK_THREADS(KERNEL("mad.wide.u32 %d0, %t, 4, %in; st.global.u8 [%d0+1], 0xaa;"
                         "st.global.u16 [%d0+2], 0xbbcc; st.global.u8 [%d0+3], 0xdd;"
                         "ld.global.u32 %r0, [%d0];"),
                  32, 0xddccaa00 | (input_word(t) & 0xff));
    CHECK_THREADS(KERNEL("mad.wide.u32 %d0, %t, 4, %in; st.global.u32 [%d0], %t;"
                         "red.global.add.u32 [%d0], 10; ld.global.u32 %r1, [%d0];"
                         "st.global.u32 [%d0], 500; ld.global.u32 %r2, [%d0];"
                         "add.u32 %r0, %r1, %r2;"),
                  32, t + 510);
}

TEST(variables_start_with_their_initialisers) {
    CHECK_THREADS(".global .u32 g[8] = {10, 20, 30}; .const .align 4 .s16 c[4] = {1, -2, 3, -4};"
                  ".global .u64 p[2] = {generic(g) + 8, generic(c)};" KERNEL(
                      "mov.u64 %d0, g; mad.wide.u32 %d0, %t, 4, %d0; ld.global.u32 %r0, [%d0];"
                      "ld.const.v2.s16 {%r1, %r2}, [c+4]; mad.lo.s32 %r0, %r1, %r2, %r0;"
                      "ld.global.u64 %d1, [p]; ld.u32 %r1, [%d1]; add.u32 %r0, %r0, %r1;"
                      "ld.u64 %d1, [p+8]; ld.s16 %r1, [%d1+2]; add.u32 %r0, %r0, %r1;"),
                  8, (t < 3 ? 10 * (t + 1) : 0) - 12 + 30 - 2);
}

TEST(dynamic_shared_memory_follows_the_static_variables) {
    FOR_EACH_MODE (bench,
                   ".extern .shared .align 16 .u32 d[]; .extern .shared .u8 alias[];" KERNEL(
                       ".shared .u8 s[5]; st.shared.u8 [s+4], 1; st.shared.u32 [d+60], 0x700;"
                       "ld.shared.u8 %r1, [alias+61]; mov.u32 %r2, d;"
                       "mov.u32 %r3, %dynamic_smem_size; st.global.v4.u32 [%out+16], "
                       "{%r1, %r2, %r3, 0}; mov.u32 %r0, 0;")) {
        bench->dynamic_shared_bytes = 64;
        check_launch(bench, 1, 1, (uint32_t[]){0, 0, 0, 0, 7, 16, 64}, 7, __FILE__, __LINE__);
    }
}
