#include "differential/producer.hpp"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "asofx/arrow_abi.h"
#include "differential/fence.hpp"

namespace asofx::testing {
namespace {

thread_local std::optional<bool> guard_at_end;

void note_call(Ledger* ledger) {
  if (ledger != nullptr) ledger->callers.push_back(std::this_thread::get_id());
}

/// What an exported `ArrowSchema` or `ArrowArray` points into.
template <class Struct>
struct Holder {
  Array array;
  Ledger* ledger = nullptr;
  std::vector<const void*> buffers{};
  std::vector<Struct> nested{};  ///< The children, then the dictionary.
  std::vector<Struct*> children{};

  ~Holder() {
    for (Struct& part : nested) {
      if (part.release != nullptr) part.release(&part);
    }
  }
};

struct StreamHolder {
  Stream stream;
  Ledger* ledger = nullptr;
  std::size_t next_chunk = 0;
};

template <class Held, class Struct>
void hand_over(std::unique_ptr<Held> held, Struct& out) {
  if (held->ledger != nullptr) ++held->ledger->exported;
  out.private_data = held.release();
  out.release = [](Struct* self) {
    const std::unique_ptr<Held> owned(static_cast<Held*>(self->private_data));
    note_call(owned->ledger);
    if (owned->ledger != nullptr) ++owned->ledger->released;
    self->release = nullptr;
  };
}

/// Fills the members that schemas and arrays have in common.
template <class Struct>
Holder<Struct>& export_tree(const Array& array, Ledger* ledger, Struct& out,
                            Struct (*export_part)(const Array&, Ledger*)) {
  auto owner = std::make_unique<Holder<Struct>>();
  Holder<Struct>& holder = *owner;
  holder.array = array;
  holder.ledger = ledger;
  holder.nested.reserve(array.children.size() + 1);
  for (const Array& child : array.children) {
    holder.children.push_back(&holder.nested.emplace_back(export_part(child, nullptr)));
  }
  if (array.dictionary) {
    out.dictionary = &holder.nested.emplace_back(export_part(*array.dictionary, nullptr));
  }
  out.n_children = std::ssize(holder.children);
  out.children = holder.children.data();
  hand_over(std::move(owner), out);
  return holder;
}

StreamHolder& called(ArrowArrayStream* stream) {
  StreamHolder& holder = *static_cast<StreamHolder*>(stream->private_data);
  note_call(holder.ledger);
  return holder;
}

}  // namespace

GuardPages::GuardPages(bool at_end) { guard_at_end = at_end; }
GuardPages::~GuardPages() { guard_at_end.reset(); }

Buffer copy_bytes(std::span<const std::byte> bytes, std::size_t skew) {
  if (guard_at_end) {
    const auto fence = std::make_shared<Fence>(bytes.size());
    return {fence, fence->place(bytes, *guard_at_end)};
  }
  const auto storage =
      std::make_shared<std::vector<std::byte>>(std::max<std::size_t>(skew + bytes.size(), 1));
  std::ranges::copy(bytes, storage->data() + skew);
  return {storage, storage->data() + skew};
}

ArrowSchema export_schema(const Array& array, Ledger* ledger) {
  ArrowSchema out{};
  const auto& holder = export_tree(array, ledger, out, export_schema);
  out.format = holder.array.format.c_str();
  out.name = holder.array.name.c_str();
  out.flags = ARROW_FLAG_NULLABLE;
  return out;
}

ArrowArray export_array(const Array& array, Ledger* ledger) {
  ArrowArray out{};
  auto& holder = export_tree(array, ledger, out, export_array);
  for (const Buffer& buffer : array.buffers) holder.buffers.push_back(buffer.get());
  out.length = array.length;
  out.offset = array.offset;
  out.null_count = array.null_count;
  out.n_buffers = std::ssize(holder.buffers);
  out.buffers = holder.buffers.data();
  return out;
}

ArrowArrayStream export_stream(Stream stream, Ledger* ledger) {
  ArrowArrayStream out{};
  out.get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    const StreamHolder& holder = called(self);
    if (holder.stream.failing_call == 0) return EIO;
    *schema = export_schema(holder.stream.type, holder.ledger);
    return 0;
  };
  out.get_next = [](ArrowArrayStream* self, ArrowArray* array) {
    StreamHolder& holder = called(self);
    const std::size_t chunk = holder.next_chunk++;
    if (holder.stream.failing_call == chunk + 1) return EIO;
    const std::vector<Array>& chunks = holder.stream.chunks;
    *array = chunk < chunks.size() ? export_array(chunks[chunk], holder.ledger) : ArrowArray{};
    return 0;
  };
  out.get_last_error = [](ArrowArrayStream* /*self*/) { return kStreamFailure; };
  hand_over(std::make_unique<StreamHolder>(StreamHolder{std::move(stream), ledger}), out);
  return out;
}

}  // namespace asofx::testing
