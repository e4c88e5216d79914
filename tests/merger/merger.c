#include <asofx/merger.h>

#include "../c/tables.h"

static Stream frame(asofx_array times, asofx_array values) {
  Stream table;
  CHECK_OK(asofx_table_from_arrays((const char*[]){"t", "v"}, (asofx_array[]){times, values}, 2,
                                   &table, &error));
  return table;
}

static void carries_rows_and_survives_a_refusal(void) {
  asofx_merger* merger = NULL;
  const asofx_merger_options options = {.size = sizeof options, .on = "t", .n_dfs_per_group = 1};
  CHECK_OK(asofx_merger_create(&options, &merger, &error));
  int64_t values[2];
  Stream table = frame(INTEGERS(10, 20, 30), INTEGERS(1, 2, 3));
  CHECK_OK(asofx_merger_merge(merger, &INTEGERS(5, 15), &table, 1, NULL, 0, NULL, &table, &error));
  read_last_column(&table, values, 2);
  CHECK_ROWS(values, -1, 1);

  Stream out;
  table = frame(INTEGERS(20), INTEGERS(9));
  CHECK_STATUS(ASOFX_UNSORTED, asofx_merger_merge(merger, &INTEGERS(45, 25), &table, 1, NULL, 0,
                                                  NULL, &out, &error));
  CHECK(error.row == 1 && table.release == NULL && out.release == NULL);
  table = frame(INTEGERS(20), INTEGERS(9));
  CHECK_STATUS(ASOFX_INVALID_OPTION,
               asofx_merger_merge(merger, &INTEGERS(25), &table, 1, NULL, 0,
                                  ASOFX_OPTIONS({"tolerance", "1"}), &out, &error));
  CHECK_MESSAGE("tolerance");
  table = frame(INTEGERS(20), INTEGERS(9));
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT,
               asofx_merger_merge(NULL, &INTEGERS(25), &table, 1, NULL, 0, NULL, &out, &error));
  CHECK(table.release == NULL);

  asofx_checkpoint saved;
  CHECK_OK(asofx_merger_save(merger, &saved, &error));
  asofx_merger_free(merger);
  CHECK_STATUS(ASOFX_BAD_CHECKPOINT,
               asofx_merger_restore(saved.data, saved.size - 1, &merger, &error));
  CHECK_MESSAGE("truncated");
  CHECK(merger == NULL);
  CHECK_OK(asofx_merger_restore(saved.data, saved.size, &merger, &error));
  asofx_checkpoint_free(&saved);
  CHECK(saved.data == NULL);
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, asofx_merger_save(NULL, &saved, &error));

  table = frame(INTEGERS(40), INTEGERS(4));
  CHECK_OK(asofx_merger_merge(merger, &INTEGERS(25, 45), &table, 1, NULL, 0,
                              ASOFX_OPTIONS({"threads", "1"}), &out, &error));
  read_last_column(&out, values, 2);
  CHECK_ROWS(values, 2, 4);
  asofx_merger_free(merger);
}

static void takes_every_option(void) {
  Stream fill[] = {frame(INTEGERS(0, 0), INTEGERS(70, 71)),
                   frame(INTEGERS(0, 0), INTEGERS(80, 81))};
  asofx_merger_options options = {.size = sizeof options,
                                  .on = "t",
                                  .n_dfs_per_group = 1,
                                  .prefixes = (const char*[]){"a_", "b_"},
                                  .prefix_positions = 2,
                                  .allow_exact_matches = (int[]){1},
                                  .n_prev = (int[]){1},
                                  .n_prev_suffix_start = 1,
                                  .fill_values_init = fill,
                                  .fill_groups = 2};
  asofx_merger* merger = NULL;
  CHECK_OK(asofx_merger_create(&options, &merger, &error));
  Stream frames[] = {frame(INTEGERS(1, 4), INTEGERS(10, 11)), frame(INTEGERS(6), INTEGERS(50))};
  Stream out;
  CHECK_OK(asofx_merger_merge(merger, &INTEGERS(4, 4, 6), frames, 2, (int64_t[]){0, 1, 1, 0, 1, 1},
                              2, NULL, &out, &error));
  check_names(&out, "t a_v_2 a_v_1 b_v_2 b_v_1 ");
  int64_t values[3];
  read_last_column(&out, values, 3);
  CHECK_ROWS(values, 81, 11, 50);
  asofx_merger_free(merger);

  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, asofx_merger_create(&options, &merger, &error));
  CHECK_MESSAGE("already released");
  CHECK(merger == NULL);
  options.size = 0;
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT, asofx_merger_create(&options, &merger, &error));
  CHECK_MESSAGE("size");
}

int main(void) {
  carries_rows_and_survives_a_refusal();
  takes_every_option();
  return 0;
}
