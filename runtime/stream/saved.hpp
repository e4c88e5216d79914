#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/stream/state.hpp"

namespace asofx::detail {

// Stored data: a change to what these write needs a new `kCheckpointVersion`.
std::string write_checkpoint(StreamState& state);
std::unique_ptr<StreamState> read_checkpoint(std::string_view checkpoint);

}  // namespace asofx::detail
