#include "cli/files/decoder.hpp"

#include <arrow/buffer.h>
#include <arrow/util/utf8.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"

namespace asofx::cli {
namespace {

constexpr const char* kUtf8 = "UTF-8";

iconv_t open_converter(const std::string& name) {
  iconv_t opened = iconv_open(kUtf8, name.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw std::runtime_error("there is no encoding " + in_quotes(name) + "; `iconv -l` lists them");
  }
  return opened;
}

}  // namespace

Decoder::Decoder(ByteStream stream, const std::string& encoding, Side side)
    : stream_(std::move(stream)),
      encoding_(encoding.empty() ? kUtf8 : encoding),
      side_(side),
      converter_(open_converter(encoding_), iconv_close) {
  arrow::util::InitializeUTF8();  // Until then, Arrow finds any bytes valid.
}

bool Decoder::convert(std::string& text) {
  char* in = undecoded_.data();
  std::size_t in_left = undecoded_.size();
  std::array<char, 1 << 16> buffer{};
  int fault = E2BIG;
  while (fault == E2BIG) {
    char* out = buffer.data();
    std::size_t out_left = buffer.size();
    fault = iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX ? errno : 0;
    text.append(buffer.data(), out);
  }
  undecoded_.erase(0, undecoded_.size() - in_left);
  return fault != EILSEQ;
}

bool Decoder::append_to(std::string& text, std::int64_t size) {
  const auto buffer = unwrap(stream_->Read(size));
  const std::string_view bytes(*buffer);
  const auto start = std::ssize(text);
  bool is_text = true;
  if (undecoded_.empty() && encoding_ == kUtf8 && arrow::util::ValidateUTF8(bytes)) {
    text += bytes;
  } else {
    undecoded_ += bytes;
    is_text = convert(text) && (undecoded_.empty() || !bytes.empty());
  }
  line_ += std::count(text.begin() + start, text.end(), '\n');
  if (!is_text) {
    throw std::runtime_error("line " + std::to_string(line_) + " is not " + encoding_ +
                             " text; name the file's encoding, such as " +
                             flag_name(side_, "encoding") + " windows-1252 or utf-16");
  }
  return !bytes.empty();
}

}  // namespace asofx::cli
