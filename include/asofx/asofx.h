#ifndef ASOFX_H
#define ASOFX_H

/* The C interface, for C11 and later. Every function may be called from many threads, and none
 * throws, prints or aborts. `options`, `report` and `error` may always be NULL. */

#include <stddef.h>
#include <stdint.h>

#include "asofx/arrow_abi.h"
#include "asofx/export.h"

#define ASOFX_CHECKED ASOFX_API __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The library ---- */

/* Rises only when programs must be rebuilt. New functions, statuses, options and trailing members
 * of the structs that start with `size` leave it as it is. */
#define ASOFX_ABI_VERSION 1

/* The ASOFX_ABI_VERSION of the library that was loaded. */
ASOFX_API int asofx_abi_version(void);

/* Such as "0.1.0". Static. */
ASOFX_API const char* asofx_version(void);

/* The instruction sets that this build and processor share, best first; NULL past the last. The
 * option "instruction_set" forces one. Static. */
ASOFX_API const char* asofx_instruction_set(size_t position);

/* Limits the freed memory that the process keeps for later joins; 0 returns it all. */
ASOFX_API void asofx_set_cache_limit(size_t bytes);

/* ---- Errors ---- */

typedef enum asofx_status {
  ASOFX_OK = 0,
  ASOFX_INVALID_ARGUMENT = 1, /* A null pointer, or a struct of a size that cannot be read. */
  ASOFX_OUT_OF_MEMORY = 2,
  ASOFX_INTERNAL = 3,       /* Any other failure, such as a thread that would not start. */
  ASOFX_INVALID_OPTION = 4, /* An unknown option, a bad value, or a contradiction. */
  ASOFX_MISSING_COLUMN = 5,
  ASOFX_NAME_CLASH = 6,
  ASOFX_TYPE_MISMATCH = 7,
  ASOFX_NULL_KEY = 8,
  ASOFX_OUT_OF_RANGE = 9,
  ASOFX_UNSORTED = 10,
  ASOFX_INVALID_DATA = 11, /* Malformed Arrow data, unequal lengths, or a stream that failed. */
  ASOFX_INTERRUPTED = 12,
  ASOFX_AMBIGUOUS = 13, /* "duplicates" or "ties" is "error", and two rows are equally good. */
  ASOFX_TOO_FEW_MATCHES = 14, /* Fewer rows matched than "require_match" asks. */
  ASOFX_LATE_ROW = 15,        /* A row lies below its watermark, or its input was finished. */
  ASOFX_STATE_LIMIT = 16,     /* A stream would hold more than "max_state_bytes". */
  ASOFX_BAD_CHECKPOINT = 17   /* Truncated, altered, foreign, too large or too new. */
} asofx_status;

typedef enum asofx_side { ASOFX_NO_SIDE = 0, ASOFX_LEFT = 1, ASOFX_RIGHT = 2 } asofx_side;

/* Owned by the caller, and written only when a call fails. Longer texts are cut to fit. */
typedef struct asofx_error {
  asofx_status status;
  asofx_side side;
  int64_t row;        /* From 0; -1 when no row is at fault. */
  int64_t table;      /* Which of several right sides, from 0; else -1. */
  char column[256];   /* Empty when no named column is. */
  char message[2048]; /* The place, the cause and the remedy. */
} asofx_error;

/* ---- Options and reports ---- */

/* An option of `asofx::Options`, as text. For a list, repeat the name; a NULL value gives the
 * empty list. */
typedef struct asofx_setting {
  const char* name;
  const char* value;
} asofx_setting;

typedef struct asofx_options {
  size_t size;                   /* sizeof(asofx_options) */
  const asofx_setting* settings; /* NULL, or ends with a NULL name. */
  /* Polled on the calling thread. Anything but 0 ends the call with ASOFX_INTERRUPTED. */
  int (*interrupted)(void* context);
  void* context;
} asofx_options;

/* In C, a pointer to options that live until the end of the block:
 * ASOFX_OPTIONS({"on", "t"}, {"tolerance", "2s"}). */
#define ASOFX_OPTIONS(...)                         \
  (&(asofx_options){.size = sizeof(asofx_options), \
                    .settings = (const asofx_setting[]){__VA_ARGS__, {NULL, NULL}}})

/* The right rows found for each left row: "n_prev" + 1 for each "offset". */
ASOFX_CHECKED asofx_status asofx_rows_found(const asofx_options* options, size_t* count,
                                            asofx_error* error);

/* Calls `visit` with each value of an option, given or default; never if it is unset. The text
 * lasts until `visit` returns. */
ASOFX_CHECKED asofx_status asofx_get_option(const asofx_options* options, const char* name,
                                            void (*visit)(const char* value, void* context),
                                            void* context, asofx_error* error);

/* How a call ran. Set `size`; the rest is written when the call succeeds. */
typedef struct asofx_report {
  size_t size; /* sizeof(asofx_report) */
  char strategy[32];
  char instruction_set[32];
  int64_t threads;
  int64_t left_rows;
  int64_t right_rows;
  int64_t matched;
} asofx_report;

/* ---- Plain arrays ---- */

/* Types are Arrow format strings, so any other flat Arrow type may be named too. */
#define ASOFX_INT32 "i"
#define ASOFX_INT64 "l"
#define ASOFX_UINT32 "I"
#define ASOFX_UINT64 "L"
#define ASOFX_FLOAT32 "f"
#define ASOFX_FLOAT64 "g"
#define ASOFX_UTC_SECONDS "tss:UTC" /* This and the next three are int64_t, since 1970. */
#define ASOFX_UTC_MILLISECONDS "tsm:UTC"
#define ASOFX_UTC_MICROSECONDS "tsu:UTC"
#define ASOFX_UTC_NANOSECONDS "tsn:UTC"
#define ASOFX_TEXT "u" /* UTF-8 bytes, with int32_t offsets in an array. */
/* Not Arrow's: an array of null-terminated `const char*`, NULL for a null. It is copied. */
#define ASOFX_C_STRINGS "c-strings"

#define ASOFX_NO_MATCH INT64_C(-1)

/* Borrowed values of one type. */
typedef struct asofx_array {
  const char* format;
  int64_t length;
  const void* values;
  const void* offsets;     /* Text and binary only: `length + 1` positions in `values`. */
  const uint8_t* validity; /* Arrow's bitmap, or NULL when no value is null. */
} asofx_array;

/* One side of a match: its keys, and any other columns that decide it. */
typedef struct asofx_keys {
  asofx_array on;
  const asofx_array* by;
  size_t by_count;
  /* NULL, or the columns that the options of these names give a join. */
  const asofx_array* known_at; /* Of the left side; the others are of the right. */
  const asofx_array* available_on;
  const asofx_array* revision;
  const asofx_array* skip_nulls;
  size_t skip_nulls_count;
} asofx_keys;

/* Writes the matching right row, or ASOFX_NO_MATCH, for each left row. `rows` has the left's length
 * and overlaps no input; after an error its contents are unspecified. */
ASOFX_CHECKED asofx_status asofx_match(const asofx_keys* left, const asofx_keys* right,
                                       const asofx_options* options, int64_t* rows,
                                       asofx_report* report, asofx_error* error);

/* Also takes "n_prev" and a list in "offset". `count`, the length of `rows`, is the left's times
 * asofx_rows_found. The lists follow one another: for each offset, the previous rows from the
 * oldest, then the match. */
ASOFX_CHECKED asofx_status asofx_match_many(const asofx_keys* left, const asofx_keys* right,
                                            const asofx_options* options, int64_t* rows,
                                            size_t count, asofx_report* report, asofx_error* error);

/* ---- Tables ----
 * A table is an Arrow stream of record batches. A function takes over the Arrow structs that it
 * reads and marks them released, even when it fails. The caller releases `out`, which is marked
 * released after a failure and may be the struct of an input stream. */

/* A table of one record batch (a struct array), without copying. */
ASOFX_CHECKED asofx_status asofx_table_from_batch(struct ArrowSchema* schema,
                                                  struct ArrowArray* batch,
                                                  struct ArrowArrayStream* out, asofx_error* error);

/* A table of `count` named arrays. Their buffers must outlive it and all that is made from it. */
ASOFX_CHECKED asofx_status asofx_table_from_arrays(const char* const* names,
                                                   const asofx_array* arrays, size_t count,
                                                   struct ArrowArrayStream* out,
                                                   asofx_error* error);

/* The left's columns, shared, then the right's, null where nothing matches, then those of "add". */
ASOFX_CHECKED asofx_status asofx_join(struct ArrowArrayStream* left, struct ArrowArrayStream* right,
                                      const asofx_options* options, struct ArrowArrayStream* out,
                                      asofx_report* report, asofx_error* error);

/* The given rows of every column; ASOFX_NO_MATCH gives a row of nulls. Of the options, only
 * "threads" has an effect. */
ASOFX_CHECKED asofx_status asofx_take(struct ArrowArrayStream* table, const int64_t* rows,
                                      int64_t count, const asofx_options* options,
                                      struct ArrowArrayStream* out, asofx_error* error);

/* ---- Index ---- */

/* A right side prepared once, which threads share without locks. It binds "on", "by",
 * "null_keys", "available_on", "revision" and "skip_nulls"; the other options vary by call. After a
 * failure, `*out` is NULL. */
typedef struct asofx_index asofx_index;

/* For matching and finding. The arrays may be freed afterwards. */
ASOFX_CHECKED asofx_status asofx_index_from_keys(const asofx_keys* right,
                                                 const asofx_options* options, asofx_index** out,
                                                 asofx_error* error);

/* Also for joining, which is why it keeps the table's batches. */
ASOFX_CHECKED asofx_status asofx_index_from_table(struct ArrowArrayStream* right,
                                                  const asofx_options* options, asofx_index** out,
                                                  asofx_error* error);

/* Accepts NULL. */
ASOFX_API void asofx_index_free(asofx_index* index);

/* The right side's rows, skipped ones included; 0 for NULL. */
ASOFX_API int64_t asofx_index_rows(const asofx_index* index);

/* As asofx_match, asofx_match_many and asofx_join, with an index for the right side. */
ASOFX_CHECKED asofx_status asofx_index_match(const asofx_keys* left, const asofx_index* right,
                                             const asofx_options* options, int64_t* rows,
                                             asofx_report* report, asofx_error* error);
ASOFX_CHECKED asofx_status asofx_index_match_many(const asofx_keys* left, const asofx_index* right,
                                                  const asofx_options* options, int64_t* rows,
                                                  size_t count, asofx_report* report,
                                                  asofx_error* error);
ASOFX_CHECKED asofx_status asofx_index_join(struct ArrowArrayStream* left, const asofx_index* right,
                                            const asofx_options* options,
                                            struct ArrowArrayStream* out, asofx_report* report,
                                            asofx_error* error);

/* ---- Several right sides ---- */

/* A table or else an index, with all the options of its join. */
typedef struct asofx_right {
  struct ArrowArrayStream* table;
  const asofx_index* index;
  const asofx_options* options;
  asofx_report* report;
} asofx_right;

/* Joins each right side to the same left, and gives their columns in turn. */
ASOFX_CHECKED asofx_status asofx_join_many(struct ArrowArrayStream* left, const asofx_right* rights,
                                           size_t count, struct ArrowArrayStream* out,
                                           asofx_error* error);

/* ---- Single look-ups ---- */

/* One borrowed key or entity: the bytes of an ASOFX_TEXT, or a value of at most 8 bytes. */
typedef struct asofx_value {
  const char* format;
  const void* data; /* NULL for a null. */
  size_t size;      /* In bytes. */
} asofx_value;

/* An index with options that are parsed once. Threads share it, and it may outlive the index. */
typedef struct asofx_finder asofx_finder;

ASOFX_CHECKED asofx_status asofx_finder_create(const asofx_index* index,
                                               const asofx_options* options, asofx_finder** out,
                                               asofx_error* error);

/* Accepts NULL. */
ASOFX_API void asofx_finder_free(asofx_finder* finder);

/* Writes the right row, or ASOFX_NO_MATCH, for one key and its entity, which has a value for each
 * entity column. With up to 16 of those it does not allocate. */
ASOFX_CHECKED asofx_status asofx_find(const asofx_finder* finder, const asofx_value* key,
                                      const asofx_value* entity, size_t entity_count, int64_t* row,
                                      asofx_error* error);

/* The same among the rows available at `known_at`; NULL stands for the key. */
ASOFX_CHECKED asofx_status asofx_find_known_at(const asofx_finder* finder, const asofx_value* key,
                                               const asofx_value* entity, size_t entity_count,
                                               const asofx_value* known_at, int64_t* row,
                                               asofx_error* error);

/* ---- Checkpoints ---- */

/* The saved state of a stream or a merger. After a failure it is all zero. */
typedef struct asofx_checkpoint {
  const void* data;
  size_t size;
  void* private_data;
} asofx_checkpoint;

/* Frees the bytes and zeroes the struct. Accepts NULL. */
ASOFX_API void asofx_checkpoint_free(asofx_checkpoint* checkpoint);

#ifdef __cplusplus
}
#endif

#endif
