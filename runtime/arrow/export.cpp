#include "runtime/arrow/export.hpp"

#include <cerrno>
#include <new>

#include "asofx/error.hpp"
#include "runtime/arrow/array.hpp"

namespace asofx::detail {
namespace {

/// What an exported struct points into. A consumer may move children out, so each has its own.
template <class Struct>
struct Node {
  Node(std::size_t child_count, std::shared_ptr<const void> kept)
      : children(child_count), owner(std::move(kept)) {
    pointers.reserve(child_count);
    for (Struct& child : children) pointers.push_back(&child);
  }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() {
    for (Struct& child : children) release_if_live(child);
    release_if_live(dictionary);
  }

  static void release_if_live(Struct& value) {
    if (value.release != nullptr) value.release(&value);
  }

  /// Hands the node over to `out`.
  static void attach(std::unique_ptr<Node> node, Struct& out) {
    out.n_children = std::ssize(node->children);
    out.children = node->pointers.data();
    out.dictionary = node->dictionary.release != nullptr ? &node->dictionary : nullptr;
    out.private_data = node.release();
    out.release = [](Struct* self) {
      delete static_cast<Node*>(self->private_data);
      self->release = nullptr;
    };
  }

  std::vector<Struct> children;
  std::vector<Struct*> pointers;
  Struct dictionary{};
  std::shared_ptr<const void> owner;
  std::vector<const void*> buffers;
};

/// `owner` keeps `type` alive.
void export_type(const Type& type, const std::shared_ptr<const void>& owner, ArrowSchema& out) {
  auto node = std::make_unique<Node<ArrowSchema>>(type.children.size(), owner);
  for (std::size_t i = 0; i < type.children.size(); ++i)
    export_type(type.children[i], owner, node->children[i]);
  if (type.dictionary) export_type(*type.dictionary, owner, node->dictionary);
  out.format = type.format.c_str();
  out.name = type.name.c_str();
  out.metadata = type.metadata.empty() ? nullptr : type.metadata.data();
  out.flags = type.flags;
  Node<ArrowSchema>::attach(std::move(node), out);
}

void export_array(const Type& type, const Array& array, ArrowArray& out) {
  auto node = std::make_unique<Node<ArrowArray>>(array.children.size(), array.owner);
  for (std::size_t i = 0; i < array.children.size(); ++i)
    export_array(type.children[i], array.children[i], node->children[i]);
  if (array.dictionary) export_array(*type.dictionary, *array.dictionary, node->dictionary);
  node->buffers = array.buffers;
  out.length = array.length;
  out.offset =
      array.length > 0 ? array.offset : 0;  // Arrow C++ takes an empty array's buffers for empty.
  out.null_count = type.layout == Layout::null ? array.length : array.null_count;
  out.n_buffers = std::ssize(node->buffers);
  out.buffers = node->buffers.data();
  Node<ArrowArray>::attach(std::move(node), out);
}

class ColumnStream {
 public:
  explicit ColumnStream(Column column) : column_(std::move(column)) {}

  [[nodiscard]] Type type() const { return column_.data().type; }

  const Array* next() {
    const std::vector<Array>& chunks = column_.data().chunks;
    return chunk_ < chunks.size() ? &chunks[chunk_] : nullptr;
  }
  void advance() { ++chunk_; }

 private:
  Column column_;
  std::size_t chunk_ = 0;
};

class TableStream {
 public:
  explicit TableStream(Table table) : table_(std::move(table)) {
    // Even without rows, a batch carries the dictionaries.
    done_ = table_.columns().empty() ||
            std::ranges::any_of(table_.columns(), [](const NamedColumn& named) {
              return named.column.data().chunks.empty();
            });
  }

  [[nodiscard]] Type type() const {
    Type batch{.format = "+s", .metadata = table_.metadata(), .layout = Layout::structure};
    batch.children.reserve(table_.columns().size());
    for (const auto& [name, column] : table_.columns())
      batch.children.emplace_back(column.data().type).name = name;
    return batch;
  }

  const Array* next() {
    if (done_) return nullptr;
    std::int64_t end = table_.rows();
    for (const auto& [name, column] : table_.columns())
      end = std::min(end, column.data().starts[column.data().chunk_of(row_) + 1]);
    batch_ = {.length = end - row_, .buffers = {nullptr}};
    batch_.children.reserve(table_.columns().size());
    for (const auto& [name, column] : table_.columns()) {
      const ColumnData& data = column.data();
      const std::size_t chunk = data.chunk_of(row_);
      batch_.children.push_back(
          data.chunks[chunk].slice({row_ - data.starts[chunk], end - data.starts[chunk]}));
    }
    return &batch_;
  }
  void advance() {
    row_ += batch_.length;
    done_ = row_ == table_.rows();
  }

 private:
  Table table_;
  Array batch_;
  std::int64_t row_ = 0;
  bool done_;
};

/// Source::next gives the current array, or null at the end; Source::advance moves past it.
template <class Source>
void export_source(Source source, ArrowArrayStream* out) {
  struct State {
    std::shared_ptr<const Type> type;
    Source source;
    const char* failure = nullptr;
  };
  static constexpr auto kGuarded = [](ArrowArrayStream* self, auto step) {
    State& state = *static_cast<State*>(self->private_data);
    try {
      step(state);
      return 0;
    } catch (const std::bad_alloc&) {
      state.failure = "out of memory";
      return ENOMEM;
    } catch (const Error&) {  // Only from slicing.
      state.failure = "malformed Arrow data: string offsets decrease";
      return EINVAL;
    }
  };
  auto type = std::make_shared<const Type>(source.type());
  out->private_data = new State{std::move(type), std::move(source)};
  out->get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) {
    return kGuarded(self, [&](State& state) { export_type(*state.type, state.type, *schema); });
  };
  out->get_next = [](ArrowArrayStream* self, ArrowArray* array) {
    *array = {};
    return kGuarded(self, [&](State& state) {
      if (const Array* next = state.source.next()) {
        export_array(*state.type, *next, *array);
        state.source.advance();
      }
    });
  };
  out->get_last_error = [](ArrowArrayStream* self) {
    return static_cast<State*>(self->private_data)->failure;
  };
  out->release = [](ArrowArrayStream* self) {
    delete static_cast<State*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace

void export_stream(const Column& column, ArrowArrayStream* out) {
  export_source(ColumnStream(column), out);
}

void export_stream(const Table& table, ArrowArrayStream* out) {
  export_source(TableStream(table), out);
}

}  // namespace asofx::detail
