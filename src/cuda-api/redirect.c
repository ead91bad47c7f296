// Gets under a statically linked CUDA runtime, nvcc's default, by writing a jump to this library
// over the start of each of its functions. This runs before every other constructor, even the C
// library's, so it cannot use the environment.
#include "base/bits.h"
#include "cuda-api/entry_points.h"
#include "cuda-api/host_process.h"
#include "cuda-api/simulation.h"
#include "runtime/binary/cuda_linkage.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>

// movabs $target, %r11; jmp *%r11. No call passes anything in that register.
typedef struct __attribute__((packed)) Jump {
    uint8_t load[2];
    EntryPoint *target;
    uint8_t jump[3];
} Jump;

// The runtime's functions start at multiples of this, so even the shortest has room for a Jump.
#define FUNCTION_ALIGNMENT 16
#define PAGE_BYTES 4096

typedef struct dl_phdr_info LoadedObject;

static bool protect_code(const LoadedObject *object, int protection, Error *error) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
        uintptr_t start = object->dlpi_addr + segment->p_vaddr, lead = start % PAGE_BYTES;
        if (mprotect((void *)(start - lead), lead + segment->p_memsz, protection) != 0)
            return fail(error, "its code cannot be changed (%s)", strerror(errno));
    }
    return true;
}

static bool has_room_for_jump(const LoadedObject *object, ElfSymbol symbol) {
    if (symbol.size < sizeof(Jump) && symbol.address % FUNCTION_ALIGNMENT != 0) return false;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uint64_t offset = symbol.address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) && offset < segment->p_memsz)
            return segment->p_memsz - offset >= sizeof(Jump);
    }
    return false;
}

static bool write_jumps(const LoadedObject *object, const ElfFile *elf, Error *error) {
    if (!protect_code(object, PROT_READ | PROT_WRITE, error)) return false;
    ElfSymbols symbols = elf_symbols(elf, SHT_SYMTAB);
    for (size_t i = 0; i < symbols.count; i++) {
        ElfSymbol symbol = elf_symbol(&symbols, i);
        EntryPoint *target =
            symbol.defined && symbol.is_function ? entry_point_find(symbol.name) : NULL;
        if (!target) continue;
        if (!has_room_for_jump(object, symbol))
            return fail(error, "there is no room for a jump at %s", symbol.name);
        Jump jump = {{0x49, 0xbb}, target, {0x41, 0xff, 0xe3}};
        memcpy((void *)(object->dlpi_addr + symbol.address), &jump, sizeof jump);
    }
    return protect_code(object, PROT_READ | PROT_EXEC, error);
}

static void redirect_file(const LoadedObject *object, const ElfFile *elf, const char *name) {
    CudaLinkage linkage = cuda_linkage(elf);
    // NVIDIA's own libraries are stripped, and often linked but never called. If one is called, it
    // gets no further than driver.c.
    if (linkage.kind == LINKAGE_STRIPPED && object->dlpi_name[0]) return;
    Error error;
    if (!cuda_linkage_check(linkage, WARPSIM_CUDA_MAJOR, name, &error)) host_exit_failing(&error);
    if (linkage.kind != LINKAGE_STATIC || write_jumps(object, elf, &error)) return;
    error_prepend(&error, "cannot replace the CUDA runtime in %s: ", name);
    error_append(&error, "; relink it with nvcc -cudart shared");
    host_exit_failing(&error);
}

static int redirect_object(LoadedObject *object, size_t size, void *program_name) {
    (void)size;
    bool is_program = !object->dlpi_name[0];
    bool has_file = is_program || strchr(object->dlpi_name, '/');
    if (!has_file || !strncmp(basename(object->dlpi_name), "libcudart.so", strlen("libcudart.so")))
        return 0;
    ElfFile elf;
    Error unreadable; // A runtime that is missed here is stopped by driver.c.
    if (!elf_open(&elf, is_program ? "/proc/self/exe" : object->dlpi_name, &unreadable)) return 0;
    redirect_file(object, &elf, is_program ? program_name : object->dlpi_name);
    elf_close(&elf);
    return 0;
}

// glibc passes main's arguments to constructors.
__attribute__((constructor)) static void take_over_process(int argc, char **argv) {
    int saved_errno = errno;
    simulation_prepare(argc, argv);
    dl_iterate_phdr(redirect_object, argc ? argv[0] : "the program");
    errno = saved_errno;
}
