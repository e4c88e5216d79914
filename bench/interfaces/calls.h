#ifndef ASOFX_BENCH_CALLS_H
#define ASOFX_BENCH_CALLS_H

/* One call of the library through C++ or C, for race/interfaces.py to time. */

#include "asofx/asofx.h"

#ifdef __cplusplus
extern "C" {
#endif

struct asofx_bench_call;

/* Takes over the tables, whose columns include "t" and "symbol". A stream reads them in `pieces`.
 * NULL, after a message, on failure. */
struct asofx_bench_call* asofx_bench_prepare(const char* verb, int in_c,
                                             const asofx_setting* settings,
                                             struct ArrowArrayStream* left,
                                             struct ArrowArrayStream* right, int64_t pieces);

/* Gives a number that is the same through every interface, or -1 after a message. */
int64_t asofx_bench_run(const struct asofx_bench_call* call, int64_t times);

void asofx_bench_free(struct asofx_bench_call* call);

#ifdef __cplusplus
}
#endif

#endif
