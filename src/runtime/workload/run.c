#include "runtime/workload/run.h"

#include "runtime/workload/expect.h"
#include "runtime/workload/save.h"
#include "runtime/workload/stage.h"

// By copies, which leave in the L2 what a program's cudaMemcpy would.
static bool fill(Device *device, const WorkloadBuffer *buffer, Error *error) {
    const Data *data = &buffer->data;
    uint64_t size = data->type->bytes, per_chunk = DATA_CHUNK_BYTES / size;
    uint8_t *chunk = xcalloc(per_chunk, size);
    bool filled = true;
    for (uint64_t done = 0; filled && done < data->count; done += per_chunk) {
        uint64_t count = min_u64(per_chunk, data->count - done);
        filled = data_produce(data, done, count, chunk, error) &&
                 device_copy(device, (void *)(buffer->address + done * size), chunk, count * size,
                             error) == STATUS_OK;
    }
    free(chunk);
    if (!filled) error_prepend(error, "%s: ", buffer->what);
    return filled;
}

static Status launch_all(const Workload *workload, Device *device, Error *error) {
    FOR_EACH (launch, &workload->launches) {
        Status status = STATUS_OK;
        for (uint64_t i = 0; status == STATUS_OK && i < launch->repeat; i++)
            status = device_launch(device, launch->kernel, &launch->request, error);
        if (status == STATUS_OK) continue;
        if (status != STATUS_STOPPED) error_prepend(error, "%s: ", launch->what);
        return status;
    }
    return STATUS_OK;
}

static bool is_kernel_fault(Status status) {
    return status >= STATUS_ILLEGAL_ADDRESS && status < STATUS_STOPPED;
}

static bool run_on(Device *device, Workload *workload, FILE *out, bool *passed, Error *error) {
    if (!workload_stage(workload, device, error)) return false;
    FOR_EACH (buffer, &workload->buffers)
        if (buffer->data.source && !fill(device, buffer, error)) return false;
    Status status = launch_all(workload, device, error);
    if (status == STATUS_OK)
        return workload_save(workload, error) && workload_judge(workload, out, passed, error);
    *passed = status == STATUS_STOPPED;
    if (*passed)
        fputs("STOPPED: --stop-after ended the run, so nothing was checked or saved\n", out);
    else if (is_kernel_fault(status))
        fprintf(out, "FAIL: %s\n", error->message);
    return *passed || is_kernel_fault(status);
}

bool workload_run(Workload *workload, const RunOptions *options, FILE *out, bool *passed,
                  Error *error) {
    Device *device = device_create(options, error);
    if (!device) return false;
    if (run_on(device, workload, out, passed, error)) return device_destroy(device, error);
    error_prepend(error, "%s: ", workload->reader.path);
    Error follow_on;
    device_fail(device);
    device_destroy(device, &follow_on);
    return false;
}
