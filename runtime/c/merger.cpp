// The functions of merger.h.

#include "asofx/merger.h"

#include <string>
#include <vector>

#include "asofx/error.hpp"
#include "asofx/merger.hpp"
#include "runtime/c/arguments.hpp"

struct asofx_merger {
  asofx::AsofMerger merger;
  std::size_t frames;
};

namespace asofx::c {
namespace {

/// A caller's array of streams. Those that a failure leaves unread are released.
class Streams {
 public:
  Streams(ArrowArrayStream* streams, std::size_t count) noexcept
      : streams_(streams), count_(count) {}
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;
  ~Streams() {
    for (std::size_t i = 0; streams_ != nullptr && i < count_; ++i) const Taken taken(&streams_[i]);
  }

  std::vector<Group> read(std::size_t frames, const char* name) {
    if (count_ % frames != 0)
      throw ArgumentError(std::string(name) + " must hold n_dfs_per_group streams for each group");
    std::vector<Group> groups;
    for (ArrowArrayStream& stream : to_span(streams_, count_, name)) {
      if (groups.empty() || groups.back().size() == frames) groups.emplace_back();
      groups.back().push_back(Table::from_arrow(Taken(&stream).get(name)));
    }
    count_ = 0;  // One of the structs may now receive the result.
    return groups;
  }

 private:
  ArrowArrayStream* streams_;
  std::size_t count_;
};

MergerOptions to_merger_options(const asofx_merger_options& given, Streams& fill) {
  const std::size_t frames = given.n_dfs_per_group;
  if (frames == 0) throw ArgumentError("n_dfs_per_group must be at least 1");
  MergerOptions options{.on = &required(given.on, "on"),
                        .n_dfs_per_group = frames,
                        .n_prev_suffix_start = given.n_prev_suffix_start,
                        .fill_values_init = fill.read(frames, "fill_values_init")};
  for (const char* prefix : to_span(given.prefixes, given.prefix_positions * frames, "prefixes")) {
    if (options.prefixes.empty() || options.prefixes.back().size() == frames)
      options.prefixes.emplace_back();
    options.prefixes.back().emplace_back(&required(prefix, "a prefix"));
  }
  if (const int* exact = given.allow_exact_matches)
    options.allow_exact_matches.assign(exact, exact + frames);
  if (given.n_prev != nullptr) options.n_prev.assign(given.n_prev, given.n_prev + frames);
  return options;
}

}  // namespace
}  // namespace asofx::c

using namespace asofx;
using namespace asofx::c;

asofx_status asofx_merger_create(const asofx_merger_options* options, asofx_merger** out,
                                 asofx_error* error) {
  if (out != nullptr) *out = nullptr;
  return guarded(error, [&] {
    if (required(options, "options").size != sizeof(asofx_merger_options))
      throw ArgumentError("asofx_merger_options.size must be sizeof(asofx_merger_options)");
    Streams fill(options->fill_values_init, options->fill_groups * options->n_dfs_per_group);
    required(out, "out");
    *out =
        new asofx_merger{AsofMerger(to_merger_options(*options, fill)), options->n_dfs_per_group};
  });
}

void asofx_merger_free(asofx_merger* merger) { delete merger; }

asofx_status asofx_merger_merge(asofx_merger* merger, const asofx_array* keys,
                                ArrowArrayStream* frames, size_t frame_count,
                                const int64_t* combinations, size_t positions,
                                const asofx_options* options, ArrowArrayStream* out,
                                asofx_error* error) {
  const asofx_status status = guarded(error, [&] {
    Streams streams(frames, frame_count);
    const std::vector<Group> groups = streams.read(required(merger, "merger").frames, "frames");
    if (positions == 0 && (groups.size() != 1 || combinations != nullptr))
      throw ArgumentError("with 0 positions, pass one group and NULL for combinations");
    required(out, "out");
    const Column main = to_column(required(keys, "keys"));
    const std::span cells =
        to_span(combinations, static_cast<std::size_t>(main.size()) * positions, "combinations");
    // On a copy, since the export may still fail.
    AsofMerger next = merger->merger;
    (positions == 0 ? next.merge(main, groups[0], to_options(options))
                    : next.merge(main, groups, {cells, positions}, to_options(options)))
        .to_arrow(out);
    merger->merger = std::move(next);
  });
  if (status != ASOFX_OK && out != nullptr) *out = {};
  return status;
}

asofx_status asofx_merger_save(const asofx_merger* merger, asofx_checkpoint* out,
                               asofx_error* error) {
  return give_checkpoint(out, error, [&] { return required(merger, "merger").merger.save(); });
}

asofx_status asofx_merger_restore(const void* checkpoint, size_t size, asofx_merger** out,
                                  asofx_error* error) {
  return guarded(error, [&] {
    required(out, "out") = nullptr;
    AsofMerger merger = AsofMerger::restore(to_bytes(checkpoint, size));
    const std::size_t frames =
        merger.options().n_dfs_per_group.value_or(merger.state().frames.size());
    if (frames == 0) {
      throw Error(ErrorCode::invalid_option,
                  "the saved merger has neither n_dfs_per_group nor a first call; give it one");
    }
    *out = new asofx_merger{std::move(merger), frames};
  });
}
