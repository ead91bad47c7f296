// An address range that is reserved once and committed as it fills, so its contents never move.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct Reservation {
    void *start;
    size_t bytes, committed;
} Reservation;

bool reservation_init(Reservation *reservation, size_t bytes, Error *error);
// Makes the first `bytes` usable, zeroed where they are new. False if they exceed the reservation.
bool reservation_commit(Reservation *reservation, size_t bytes);
void reservation_free(Reservation *reservation);
