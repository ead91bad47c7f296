// Where a line lies in DRAM. Runs of dram.interleave_bytes go to the channels in turn, and a
// channel's share fills a row of each bank in turn, so a stream keeps several bank groups busy.
#pragma once

#include "config/config.h"
#include "mem/spread.h"

typedef struct DramAddressMap {
    Spread lines_in_run, channels, runs_in_row, banks;
} DramAddressMap;

static inline DramAddressMap dram_address_map(const Config *config) {
    return (DramAddressMap){spread_over(config->dram_interleave_bytes / LINE_BYTES),
                            spread_over(config->dram_channels),
                            spread_over(config->dram_row_bytes / config->dram_interleave_bytes),
                            spread_over(config->dram_bank_groups * config->dram_banks_per_group)};
}

ALWAYS_INLINE Placed dram_channel_of(const DramAddressMap *map, uint32_t line) {
    return spread_place(map->channels, spread_round(map->lines_in_run, line));
}

// The round is the row.
ALWAYS_INLINE Placed dram_bank_of(const DramAddressMap *map, uint32_t line) {
    return spread_place(map->banks,
                        spread_round(map->runs_in_row, dram_channel_of(map, line).round));
}
