#ifndef ASOFX_STREAM_H
#define ASOFX_STREAM_H

/* A join whose inputs arrive over time. Tables, options and errors are as in asofx.h, and the
 * meaning is as in stream.hpp. A call that fails leaves the stream as it was. */

#include "asofx/asofx.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One thread at a time may use a stream. After a failure to make one, `*out` is NULL. */
typedef struct asofx_stream asofx_stream;

/* An `input` is the number of a right table, from 0, or one of these. */
#define ASOFX_LEFT_INPUT (-1)
#define ASOFX_ALL_INPUTS (-2) /* Only to advance or finish. */

/* Takes the options of a join, and "ordered", "late_rows" and "max_state_bytes". The stream keeps
 * `interrupted` and its context. */
ASOFX_CHECKED asofx_status asofx_stream_create(const asofx_options* options, asofx_stream** out,
                                               asofx_error* error);

/* With all the options of each right table's join. `own` has the stream's three, and no others. */
ASOFX_CHECKED asofx_status asofx_stream_create_many(const asofx_options* const* joins, size_t count,
                                                    const asofx_options* own, asofx_stream** out,
                                                    asofx_error* error);

/* Accepts NULL. */
ASOFX_API void asofx_stream_free(asofx_stream* stream);

/* Takes over `batch`, and keeps none of its buffers. An input's first batch, which may be empty,
 * fixes its columns. */
ASOFX_CHECKED asofx_status asofx_stream_push(asofx_stream* stream, int input,
                                             struct ArrowArrayStream* batch, asofx_error* error);

/* One row: a value of the column's own type, or a null, for each column of the first batch. Once
 * the stream has grown to its working size, neither this, nor advancing, nor taking a row
 * allocates. */
ASOFX_CHECKED asofx_status asofx_stream_push_row(asofx_stream* stream, int input,
                                                 const asofx_value* row, size_t count,
                                                 asofx_error* error);

/* Promises that no later row of the input lies below `watermark`. */
ASOFX_CHECKED asofx_status asofx_stream_advance(asofx_stream* stream, int input,
                                                const asofx_value* watermark, asofx_error* error);

/* Promises that the input has no more rows. */
ASOFX_CHECKED asofx_status asofx_stream_finish(asofx_stream* stream, int input, asofx_error* error);

/* The result for the first left rows, at most `max_left_rows`, that no later input can change.
 * After ASOFX_OUT_OF_MEMORY, call it again before taking a row or saving. */
ASOFX_CHECKED asofx_status asofx_stream_take(asofx_stream* stream, int64_t max_left_rows,
                                             struct ArrowArrayStream* out, asofx_error* error);

/* The next such row, of `*count` values; 0 if there is none. It lasts until the stream's next call
 * of any kind. */
ASOFX_CHECKED asofx_status asofx_stream_take_row(asofx_stream* stream, const asofx_value** row,
                                                 size_t* count, asofx_error* error);

/* The input to read next, so as to hold the fewest rows: the right table that the first left row
 * not yet taken is waiting for, or else ASOFX_LEFT_INPUT. */
ASOFX_CHECKED asofx_status asofx_stream_waiting_for(asofx_stream* stream, int* input,
                                                    asofx_error* error);

/* The number of right tables; 0 for NULL. */
ASOFX_API size_t asofx_stream_rights(const asofx_stream* stream);

typedef struct asofx_input_stats {
  int64_t rows; /* Accepted so far, late ones included. */
  int64_t late;
  int64_t held;
  int64_t matched; /* Of a right table: the left rows taken that it matched. */
  int finished;
} asofx_input_stats;

/* One input's counts, and the size that "max_state_bytes" limits. Either may be NULL. */
ASOFX_CHECKED asofx_status asofx_stream_stats(const asofx_stream* stream, int input,
                                              asofx_input_stats* counts, int64_t* state_bytes,
                                              asofx_error* error);

/* For later batches, such as after ASOFX_STATE_LIMIT. */
ASOFX_CHECKED asofx_status asofx_stream_set_max_state_bytes(asofx_stream* stream, int64_t bytes,
                                                            asofx_error* error);

/* The options and the state, from which asofx_stream_restore goes on as this stream would. */
ASOFX_CHECKED asofx_status asofx_stream_save(asofx_stream* stream, asofx_checkpoint* out,
                                             asofx_error* error);

/* The bytes may be freed afterwards. */
ASOFX_CHECKED asofx_status asofx_stream_restore(const void* checkpoint, size_t size,
                                                asofx_stream** out, asofx_error* error);

#ifdef __cplusplus
}
#endif

#endif
