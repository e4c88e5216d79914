#include <asofx/carry.h>

#include "tables.h"

int main(void) {
  const int64_t first = 9;
  const asofx_left_range range = {.first = {ASOFX_INT64, &first, sizeof first}};
  int64_t rows[3];
  int64_t count = -1;
  Stream right = quotes();
  CHECK_OK(asofx_carry(&right, &range, ASOFX_OPTIONS({"on", "t"}, {"by", "s"}), rows, 3, &count,
                       &error));
  CHECK(count == 2 && right.release == NULL);
  CHECK_ROWS(rows, 1, 2);

  right = quotes();
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT,
               asofx_carry(&right, &(asofx_left_range){0}, ASOFX_OPTIONS({"on", "t"}), rows, 2,
                           &count, &error));
  CHECK_MESSAGE("capacity of 3");
  CHECK(count == 3 && right.release == NULL);

  right = quotes();
  CHECK_STATUS(ASOFX_INVALID_ARGUMENT,
               asofx_carry(&right, NULL, ASOFX_OPTIONS({"on", "t"}), rows, 3, &count, &error));
  CHECK(count == 0 && right.release == NULL);
  return 0;
}
