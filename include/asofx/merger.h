#ifndef ASOFX_MERGER_H
#define ASOFX_MERGER_H

/* Sorted keys against groups of sorted frames that arrive chunk by chunk: `asofx::AsofMerger`.
 * Tables, options and errors are as in asofx.h. */

#include "asofx/asofx.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each array has `n_dfs_per_group` entries (for each position or group), or is NULL for the
 * default. None is needed after asofx_merger_create. */
typedef struct asofx_merger_options {
  size_t size;                 /* sizeof(asofx_merger_options) */
  const char* on;              /* The key column of every frame. */
  size_t n_dfs_per_group;      /* At least 1. */
  const char* const* prefixes; /* Position by position. */
  size_t prefix_positions;
  const int* allow_exact_matches; /* 0, the default, for no. */
  const int* n_prev;
  int32_t n_prev_suffix_start;
  /* Group by group, `n_prev` + 1 rows each. The streams are taken over unless `size` is refused. */
  struct ArrowArrayStream* fill_values_init;
  size_t fill_groups;
} asofx_merger_options;

/* One thread at a time may use a merger. After a failure, `*out` is NULL. */
typedef struct asofx_merger asofx_merger;

ASOFX_CHECKED asofx_status asofx_merger_create(const asofx_merger_options* options,
                                               asofx_merger** out, asofx_error* error);

/* Accepts NULL. */
ASOFX_API void asofx_merger_free(asofx_merger* merger);

/* Takes over `frame_count` streams, group by group. `combinations` has `positions` group numbers
 * for each key, key by key; with `positions` 0 there is one group at one position. The first column
 * of `out` shares the buffers of `keys`; the merger keeps none of the caller's. `options` may set
 * only how the call runs, such as "threads". A failure leaves the merger as it was. */
ASOFX_CHECKED asofx_status asofx_merger_merge(asofx_merger* merger, const asofx_array* keys,
                                              struct ArrowArrayStream* frames, size_t frame_count,
                                              const int64_t* combinations, size_t positions,
                                              const asofx_options* options,
                                              struct ArrowArrayStream* out, asofx_error* error);

/* The options and the state, from which asofx_merger_restore goes on as this merger would. */
ASOFX_CHECKED asofx_status asofx_merger_save(const asofx_merger* merger, asofx_checkpoint* out,
                                             asofx_error* error);

/* The bytes may be freed afterwards. */
ASOFX_CHECKED asofx_status asofx_merger_restore(const void* checkpoint, size_t size,
                                                asofx_merger** out, asofx_error* error);

#ifdef __cplusplus
}
#endif

#endif
