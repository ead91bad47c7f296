#include "runtime/binary/cubin.h"

#include "runtime/binary/elf_file.h"

// The section is a list of attributes. `cuobjdump -elf` prints it, and names these two constants
// EIFMT_SVAL and EIATTR_REGCOUNT.
enum { FORMAT_SIZED = 4, ATTRIBUTE_REGISTER_COUNT = 0x2f };

typedef struct Attribute {
    uint8_t format, kind;
    uint16_t value; // in FORMAT_SIZED, the number of bytes that follow
} Attribute;

bool cubin_read_registers(Bytes cubin, RegisterCounts *counts, Error *error) {
    ElfFile elf;
    if (!elf_parse(&elf, cubin, error)) return false;
    ElfSymbols symbols = elf_symbols(&elf, SHT_SYMTAB);
    Bytes rest = elf_section(&elf, ".nv.info"), field;
    while (rest.size) {
        Attribute attribute;
        if (!bytes_read(rest, 0, &attribute, sizeof attribute) ||
            !bytes_take(&rest, sizeof attribute, &field) ||
            !bytes_take(&rest, attribute.format == FORMAT_SIZED ? attribute.value : 0, &field))
            return fail(error, ".nv.info is cut short");
        if (attribute.kind != ATTRIBUTE_REGISTER_COUNT) continue;

        struct {
            uint32_t symbol, registers;
        } count;
        if (!bytes_read(field, 0, &count, sizeof count) || count.symbol >= symbols.count)
            return fail(error, ".nv.info has a register count that belongs to no function");
        const char *name = elf_symbol(&symbols, count.symbol).name;
        vector_push(counts, (KernelRegisters){name, count.registers});
    }
    return true;
}
