#pragma once

#include "runtime/gather/gather.hpp"
#include "runtime/join/sides.hpp"
#include "runtime/keys/key_reader.hpp"

namespace asofx::detail {

/// A column that orders rows, read in natural form unless a map is given. It borrows `named`.
struct OrderedColumn {
  OrderedColumn(const SideColumns& side, const NamedColumn& named, NullKeys null_keys,
                Scheduler& scheduler, const KeyMap& map = {})
      : plain(decode_fully(named.column, scheduler)),
        reader(plain.data(), side.describe(named), map, null_keys, scheduler.kernels()) {}

  Column plain;
  KeyReader reader;
};

/// `revisions` refuses null keys.
inline void require_revisions(const KeyReader& revisions) {
  if (revisions.is_surely_complete()) return;
  try {
    revisions.check();
  } catch (const Error& error) {
    throw Error(
        error.code(),
        "the revision is null or NaN, so this row cannot be ranked; fill it or drop the row",
        error.place());
  }
}

}  // namespace asofx::detail
