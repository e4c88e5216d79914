#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "asofx/error.hpp"
#include "cli/files/bytes.hpp"

namespace asofx::cli {

/// Reads text as UTF-8, a piece at a time.
class Decoder {
 public:
  /// `encoding` is an iconv name, or empty for UTF-8.
  Decoder(ByteStream stream, const std::string& encoding, Side side);

  /// Appends the text of the next `size` bytes. False if there were none.
  bool append_to(std::string& text, std::int64_t size);

 private:
  /// Leaves in `undecoded_` a character that is cut short. False at bytes that are no character.
  bool convert(std::string& text);

  ByteStream stream_;
  std::string encoding_;
  Side side_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string undecoded_;
  std::int64_t line_ = 1;
};

}  // namespace asofx::cli
