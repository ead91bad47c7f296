#include "stats/counters.h"

const CounterInfo counter_info[COUNTER_COUNT] = {
#define COUNTER(identifier, name, unit, meaning, ncu_metric) {name, unit, meaning, ncu_metric},
#include "stats/counters.def"
};
