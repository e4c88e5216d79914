#pragma once

// A window is two ranks in its entity's run.

#include <optional>

#include "asofx/window.hpp"
#include "runtime/entities/reader.hpp"
#include "runtime/keys/key_reader.hpp"
#include "runtime/runs/lookup.hpp"

namespace asofx::detail {

/// One end of every window.
class Edge {
 public:
  /// The left key moved by `reach`, backwards if `sign` is -1. Throws, naming `option`, if that
  /// does not suit the keys.
  Edge(const KeySpace& space, const std::optional<Distance>& reach, std::string_view option,
       int sign);

  /// Its rank for each left key in common form. Past the range of the keys, that is a run's end.
  void rank(const RunView& view, const RunBlock& runs, const std::int64_t* keys, Rank rank,
            const Kernels& kernels, std::int64_t* out) const;

 private:
  KeyMap move_;  ///< From the common form.
};

/// How a left key becomes a window.
struct Extent {
  Extent(const KeySpace& space, const Window& window)
      : start(space, window.before, "reach of before", -1),
        end(space, window.after, "reach of after", 1),
        closed(window.closed),
        opening_row(window.opening_row) {}

  Edge start;
  Edge end;
  Closed closed;
  bool opening_row;
};

/// Each left row's window, as positions in the runs.
struct Ranges {
  const RunSet& runs;
  std::int64_t size;
  Buffer<Range> windows;
  Buffer<EntityId> ids;
};

/// Throws if a left key is refused.
Ranges find_ranges(const KeyReader& keys, const EntityReader& entities, const RunView& view,
                   const Extent& extent, Scheduler& scheduler);

}  // namespace asofx::detail
