#ifndef ASOFX_CARRY_H
#define ASOFX_CARRY_H

/* The right rows that a range of left keys can match. */

#include "asofx/asofx.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The members of `asofx::LeftRange`. A value without data leaves that end open. */
typedef struct asofx_left_range {
  asofx_value first;
  asofx_value last;
  asofx_value known_from;
  asofx_value known_until;
} asofx_left_range;

/* Writes the rows of `asofx::carry`, ascending, and their number to `count`. `rows` has room for
 * `capacity` of them; the table's length always suffices. If that is too few, the call fails and
 * `count` is the room needed. The stream is taken over as by asofx_join. */
ASOFX_CHECKED asofx_status asofx_carry(struct ArrowArrayStream* right, const asofx_left_range* left,
                                       const asofx_options* options, int64_t* rows,
                                       int64_t capacity, int64_t* count, asofx_error* error);

#ifdef __cplusplus
}
#endif

#endif
