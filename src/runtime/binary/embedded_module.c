#include "runtime/binary/embedded_module.h"

#include "runtime/binary/elf_file.h"
#include "runtime/binary/fatbin.h"

static const char no_ptx[] =
    "it holds no PTX, which is what warpsim runs; rebuild it with nvcc -arch=sm_XX, or add "
    "-gencode arch=compute_XX,code=compute_XX";

// A source file with only host code still gets a module.
static bool defines_anything(const char *ptx) {
    return strstr(ptx, ".entry") || strstr(ptx, ".func") || strstr(ptx, ".global") ||
           strstr(ptx, ".const");
}

static bool add_registers(EmbeddedModule *module, const FatbinEntry *cubin, Error *error) {
    if (!cubin->target) return true;
    module->cubin = fatbin_inflate(cubin, error);
    if (!module->cubin) return false;
    RegisterCounts counts = {0};
    Bytes bytes = {(const uint8_t *)module->cubin, cubin->inflated_size};
    bool read = cubin_read_registers(bytes, &counts, error);
    if (!read) error_prepend(error, "its cubin for sm_%u is damaged: ", cubin->target);
    module->source.registers = counts.items;
    module->source.register_count = counts.count;
    module->source.registers_source = "cubin";
    return read;
}

// Appends the chosen PTX as module `number`, if it defines anything.
static bool add_module(EmbeddedModules *modules, const char *file, size_t number,
                       const FatbinChoice *choice, Error *error) {
    if (!choice->ptx.target) return true;
    char *ptx = fatbin_inflate(&choice->ptx, error);
    if (!ptx) return false;
    if (!defines_anything(ptx)) {
        free(ptx);
        return true;
    }
    char *name = xasprintf("%s[%zu].sm_%u.ptx", basename(file), number, choice->ptx.target);
    vector_push(modules, (EmbeddedModule){{.name = name, .ptx = ptx, .ptx_length = strlen(ptx)}});
    return add_registers(&vector_last(modules), &choice->cubin, error);
}

static bool read_image(const DeviceImage *image, unsigned compute_capability,
                       EmbeddedModules *modules, Error *error) {
    Bytes bytes = image->fatbin;
    FatbinChoice linked, part;
    if (!fatbin_choose(&bytes, compute_capability, &linked, error) ||
        !add_module(modules, image->file, image->number, &linked, error))
        return false;
    for (size_t i = 0; !linked.ptx.target && i < image->part_count; i++) {
        bytes = image->parts[i];
        if (!fatbin_choose(&bytes, compute_capability, &part, error)) return false;
        // Registers are final only after linking.
        part.cubin = modules->count ? (FatbinEntry){0} : linked.cubin;
        if (!add_module(modules, image->file, image->number, &part, error)) return false;
    }
    if (modules->count == 0) return fail(error, "%s", no_ptx);
    if (modules->count > 1)
        return fail(error,
                    "its device code is linked from %zu source files (-rdc=true), and warpsim "
                    "cannot link PTX; rebuild it without -rdc=true, or from one source file",
                    modules->count);
    return true;
}

bool embedded_module_read(const DeviceImage *image, unsigned compute_capability,
                          EmbeddedModule *module, Error *error) {
    EmbeddedModules modules = {0};
    bool read = read_image(image, compute_capability, &modules, error);
    if (read) {
        *module = modules.items[0];
        modules.count = 0;
    } else {
        error_prepend(error, "%s: ", image->file);
    }
    embedded_modules_free(&modules);
    return read;
}

void embedded_module_free(EmbeddedModule *module) {
    free((void *)module->source.name);
    free((void *)module->source.ptx);
    free((void *)module->source.registers);
    free(module->cubin);
}

static bool read_section(Bytes rest, const char *path, unsigned compute_capability,
                         EmbeddedModules *modules, Error *error) {
    FatbinChoice choice;
    while (rest.size)
        if (!fatbin_choose(&rest, compute_capability, &choice, error) ||
            !add_module(modules, path, modules->count + 1, &choice, error))
            return false;
    return true;
}

bool embedded_modules_read(const char *path, unsigned compute_capability, EmbeddedModules *modules,
                           Error *error) {
    *modules = (EmbeddedModules){0};
    ElfFile elf;
    if (!elf_open(&elf, path, error)) return false;
    Bytes whole = elf_section(&elf, ".nv_fatbin");
    Bytes relocatable = elf_section(&elf, "__nv_relfatbin");
    bool read = read_section(whole, path, compute_capability, modules, error) &&
                read_section(relocatable, path, compute_capability, modules, error);
    elf_close(&elf);
    if (read && modules->count) return true;
    if (read)
        error_set(error, "%s", whole.size || relocatable.size ? no_ptx : "it holds no CUDA code");
    error_prepend(error, "%s: ", path);
    embedded_modules_free(modules);
    return false;
}

void embedded_modules_free(EmbeddedModules *modules) {
    FOR_EACH (module, modules)
        embedded_module_free(module);
    vector_free(modules);
}
