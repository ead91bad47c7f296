#include "base/reservation.h"

#include "base/alloc.h"
#include "base/bits.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#define COMMIT_STEP MIB

bool reservation_init(Reservation *reservation, size_t bytes, Error *error) {
    void *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return fail(error, "cannot reserve %zu MiB of address space: %s", (size_t)(bytes / MIB),
                    strerror(errno));
    *reservation = (Reservation){start, bytes};
    return true;
}

bool reservation_commit(Reservation *reservation, size_t bytes) {
    if (bytes <= reservation->committed) return true;
    if (bytes > reservation->bytes) return false;
    size_t wanted = min_u64(round_up(bytes, COMMIT_STEP), reservation->bytes);
    if (mprotect((char *)reservation->start + reservation->committed,
                 wanted - reservation->committed, PROT_READ | PROT_WRITE) != 0)
        out_of_host_memory();
    reservation->committed = wanted;
    return true;
}

void reservation_free(Reservation *reservation) {
    if (reservation->start) munmap(reservation->start, reservation->bytes);
    *reservation = (Reservation){0};
}
