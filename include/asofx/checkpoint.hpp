#pragma once

#include <string>
#include <string_view>

#include "asofx/export.h"

namespace asofx {

/// The checkpoint of a stream or a merger with `note` in place of its own: any bytes that a front
/// end keeps beside the state, under the same checksum. `save` leaves the note empty.
ASOFX_API std::string with_note(std::string checkpoint, std::string_view note);

/// A part of `checkpoint`. Both functions refuse one that is not whole and unaltered.
ASOFX_API std::string_view note_of(std::string_view checkpoint);

}  // namespace asofx
