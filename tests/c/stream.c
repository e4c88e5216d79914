#include <asofx/stream.h>

#include "tables.h"

#define NUMBER(value) ((asofx_value){ASOFX_INT64, &(int64_t){value}, sizeof(int64_t)})

static asofx_status push(asofx_stream* stream, int input, Stream batch) {
  const asofx_status status = asofx_stream_push(stream, input, &batch, &error);
  CHECK(batch.release == NULL);
  return status;
}

static void take(asofx_stream* stream, int64_t most, int64_t* values, int64_t count) {
  Stream out;
  CHECK_OK(asofx_stream_take(stream, most, &out, &error));
  read_last_column(&out, values, count);
}

static void joins_batches_across_a_checkpoint(void) {
  asofx_stream* stream = NULL;
  CHECK_OK(asofx_stream_create(ASOFX_OPTIONS({"on", "t"}, {"by", "s"}), &stream, &error));
  CHECK_OK(push(stream, ASOFX_LEFT_INPUT, trades()));
  CHECK_OK(push(stream, 0, quotes()));
  CHECK_OK(asofx_stream_advance(stream, 0, &NUMBER(6), &error));
  int64_t values[2];
  take(stream, INT64_MAX, values, 2);
  CHECK_ROWS(values, -1, 21);
  int input = ASOFX_ALL_INPUTS;
  CHECK_OK(asofx_stream_waiting_for(stream, &input, &error));
  CHECK(input == 0);
  CHECK_STATUS(ASOFX_LATE_ROW, push(stream, 0, quotes()));
  CHECK(error.side == ASOFX_RIGHT && error.row >= 0);

  asofx_checkpoint saved;
  CHECK_OK(asofx_stream_save(stream, &saved, &error));
  asofx_stream_free(stream);
  CHECK_STATUS(ASOFX_BAD_CHECKPOINT, asofx_stream_restore(saved.data, 30, &stream, &error));
  CHECK(stream == NULL);
  CHECK_OK(asofx_stream_restore(saved.data, saved.size, &stream, &error));
  asofx_checkpoint_free(&saved);

  asofx_input_stats counts;
  int64_t bytes = 0;
  CHECK_OK(asofx_stream_stats(stream, ASOFX_LEFT_INPUT, &counts, &bytes, &error));
  CHECK(counts.rows == 3 && counts.held == 1 && !counts.finished && bytes > 0);
  CHECK_OK(asofx_stream_finish(stream, ASOFX_ALL_INPUTS, &error));
  CHECK_OK(asofx_stream_waiting_for(stream, &input, &error));
  CHECK(input == ASOFX_LEFT_INPUT);
  take(stream, 1, values, 1);
  CHECK_ROWS(values, 22);
  asofx_stream_free(stream);
}

static void joins_row_by_row(void) {
  const char* const zoned = "tsn:America/Argentina/Buenos_Aires";
  const char* const names[] = {"t", "s", "flag", "at"};
  const asofx_array columns[] = {
      {.format = ASOFX_INT64}, {.format = ASOFX_C_STRINGS}, {.format = "b"}, {.format = zoned}};
  asofx_stream* stream = NULL;
  CHECK_OK(asofx_stream_create(ASOFX_OPTIONS({"on", "t"}, {"by", "s"}, {"ordered", "true"}),
                               &stream, &error));
  const asofx_value* row = NULL;
  size_t count = 9;
  CHECK_OK(asofx_stream_take_row(stream, &row, &count, &error));
  CHECK(count == 0 && row == NULL);
  for (int input = ASOFX_LEFT_INPUT; input <= 0; ++input) {
    Stream empty;
    CHECK_OK(asofx_table_from_arrays(names, columns, input == 0 ? 4 : 2, &empty, &error));
    CHECK_OK(push(stream, input, empty));
  }
  const asofx_value oak = {ASOFX_TEXT, "OAK", 3};
  const asofx_value quote[] = {NUMBER(1), oak, {"b", &(char){1}, 1}, {zoned, &(int64_t){77}, 8}};
  CHECK_OK(asofx_stream_push_row(stream, 0, quote, 4, &error));
  CHECK_OK(
      asofx_stream_push_row(stream, ASOFX_LEFT_INPUT, (asofx_value[]){NUMBER(2), oak}, 2, &error));
  CHECK_OK(asofx_stream_push_row(stream, ASOFX_LEFT_INPUT,
                                 (asofx_value[]){NUMBER(2), {ASOFX_TEXT, "", 0}}, 2, &error));
  CHECK_OK(asofx_stream_advance(stream, ASOFX_ALL_INPUTS, &NUMBER(3), &error));

  CHECK_OK(asofx_stream_take_row(stream, &row, &count, &error));
  CHECK(count == 4 && row[0].size == 8 && *(const int64_t*)row[0].data == 2);
  CHECK(row[1].size == 3 && memcmp(row[1].data, "OAK", 3) == 0);
  CHECK(row[2].size == 1 && *(const char*)row[2].data == 1);
  CHECK(strcmp(row[3].format, zoned) == 0 && *(const int64_t*)row[3].data == 77);
  CHECK_OK(asofx_stream_take_row(stream, &row, &count, &error));
  CHECK(count == 4 && row[1].data != NULL && row[1].size == 0 && row[3].data == NULL);
  CHECK_OK(asofx_stream_take_row(stream, &row, &count, &error));
  CHECK(count == 0);
  asofx_stream_free(stream);
}

static void joins_several_right_tables(void) {
  const asofx_options* joins[] = {
      ASOFX_OPTIONS({"on", "t"}, {"columns", "bid"}, {"prefix", "a_"}),
      ASOFX_OPTIONS({"on", "t"}, {"columns", "bid"}, {"direction", "forward"})};
  asofx_stream* stream = NULL;
  CHECK_STATUS(ASOFX_INVALID_OPTION,
               asofx_stream_create_many(joins, 2, ASOFX_OPTIONS({"on", "t"}), &stream, &error));
  CHECK_OK(
      asofx_stream_create_many(joins, 2, ASOFX_OPTIONS({"late_rows", "count"}), &stream, &error));
  CHECK(asofx_stream_rights(stream) == 2);
  CHECK_OK(asofx_stream_advance(stream, 1, &NUMBER(3), &error));
  CHECK_OK(push(stream, ASOFX_LEFT_INPUT, trades()));
  for (int right = 0; right < 2; ++right) {
    CHECK_OK(push(stream, right, quotes()));
    CHECK_OK(asofx_stream_finish(stream, right, &error));
  }
  asofx_input_stats counts;
  CHECK_OK(asofx_stream_stats(stream, 1, &counts, NULL, &error));
  CHECK(counts.rows == 3 && counts.late == 1 && counts.finished);
  Stream out;
  CHECK_OK(asofx_stream_take(stream, INT64_MAX, &out, &error));
  check_names(&out, "t s price a_bid bid ");
  int64_t values[3];
  read_last_column(&out, values, 3);
  CHECK_ROWS(values, 22, 23, -1);
  CHECK_OK(asofx_stream_stats(stream, 1, &counts, NULL, &error));
  CHECK(counts.matched == 2);
  asofx_stream_free(stream);
}

static void refuses_misuse(void) {
  asofx_stream* stream = NULL;
  CHECK_STATUS(ASOFX_INVALID_OPTION,
               asofx_stream_create(ASOFX_OPTIONS({"on", "t"}, {"ordered", NULL}), &stream, &error));
  CHECK_OK(
      asofx_stream_create(ASOFX_OPTIONS({"on", "t"}, {"max_state_bytes", "10"}), &stream, &error));
  CHECK_STATUS(ASOFX_STATE_LIMIT, push(stream, 0, quotes()));
  CHECK_OK(asofx_stream_set_max_state_bytes(stream, 1 << 20, &error));
  CHECK_OK(push(stream, 0, quotes()));
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, push(stream, 1, quotes()));
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, push(stream, ASOFX_ALL_INPUTS, quotes()));
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, push(NULL, 0, quotes()));
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, asofx_stream_advance(stream, 0, NULL, &error));
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, asofx_stream_finish(NULL, ASOFX_ALL_INPUTS, &error));
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, asofx_stream_take(stream, 1, NULL, &error));
  asofx_stream_free(stream);
  asofx_stream_free(NULL);
}

int main(void) {
  joins_batches_across_a_checkpoint();
  joins_row_by_row();
  joins_several_right_tables();
  refuses_misuse();
  return 0;
}
