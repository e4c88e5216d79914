#include "runtime/entities/codebook.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <thread>

#include "asofx/error.hpp"
#include "kernels/prefetch.hpp"
#include "runtime/support/block.hpp"

namespace asofx::detail {
namespace {

constexpr int kFirstBits = 8;
/// Tables up to this size stay in cache, so they are kept an eighth full: few values then miss
/// their first slot. Larger ones are prefetched, and filled to five eighths.
constexpr int kCachedBits = 16;
constexpr int kMostBits = 31;

/// Slots that a task moves to a larger table at once.
constexpr std::int64_t kPartSlots = 1 << 12;
/// Ids, and room in a table, that a task reserves at once so that tasks rarely meet.
constexpr std::uint32_t kLease = 16;
constexpr std::int64_t kPrefetchRows = 32;
/// The rows that a writer encodes before the rest of its first block (`small`).
constexpr std::int64_t kFirstRows = 96;
/// Strings whose slots and bytes stay in the first-level cache together (`fleet`).
constexpr std::int64_t kBatchRows = 256;
constexpr std::size_t kFirstStoreBytes = 1 << 10;
constexpr std::size_t kStoreBytes = 2 << 20;

std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash) | 1; }

template <class T>
T load(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
T acquire(T& shared) {
  return std::atomic_ref<T>(shared).load(std::memory_order_acquire);
}

/// For a complete slot's tag, which a task that lost the slot may still try to exchange.
std::uint32_t peek(std::uint32_t& tag) {
  return std::atomic_ref(tag).load(std::memory_order_relaxed);
}

const char* record_at(std::uint64_t payload) {
  return static_cast<const char*>(kernels::pointer_to(payload));
}

[[noreturn]] void refuse_too_many() {
  throw Error(ErrorCode::out_of_range,
              "there are more than a billion entities; join them in parts");
}

}  // namespace

/// Claimed by setting `tag`, and complete once `id` is set.
struct Codebook::Slot {
  std::uint64_t payload;  ///< The word, or the address of the stored string.
  std::uint32_t tag;      ///< The hash, never 0. Its high bits are the home slot.
  EntityId id;
};

struct Codebook::Slots {
  explicit Slots(int size_bits) : bits(size_bits), slots(size()) {
    std::fill_n(slots.data(), size(), Slot{});
  }

  /// A larger table, which holds nothing until `fill` is called. `smaller` takes no more values.
  explicit Slots(std::shared_ptr<const Slots> smaller)
      : bits(smaller->bits + (smaller->bits < 20 ? 2 : 1)),
        slots(size()),
        parts(std::max<std::int64_t>(smaller->size() / kPartSlots, 1)),
        source(std::move(smaller)) {}

  [[nodiscard]] std::int64_t size() const { return std::int64_t{1} << bits; }
  [[nodiscard]] std::int64_t room() const { return size() / 8 * (is_cached() ? 1 : 5); }
  [[nodiscard]] bool is_cached() const { return bits <= kCachedBits; }
  [[nodiscard]] Slot* home(std::uint32_t tag) const { return &slots[tag >> (32 - bits)]; }
  [[nodiscard]] Slot& at(std::int64_t index) const { return slots[index & (size() - 1)]; }
  [[nodiscard]] Slot* after(Slot* slot) const { return &at(slot - slots.data() + 1); }

  /// For up to a batch of tags, what the first slot with each holds; `kAbsent` if there is none.
  void find_tags(const std::uint32_t* tags, std::int64_t count, EntityId* __restrict ids,
                 std::uint64_t* __restrict payloads) const {
    Slot* const all = slots.data();
    const int shift = 32 - bits;
    const auto mask = static_cast<std::uint32_t>(size() - 1);
    const auto must_go_on = [&](std::int64_t i, std::uint32_t step) {
      Slot& slot = all[((tags[i] >> shift) + step) & mask];
      const EntityId id = ids[i] = acquire(slot.id);
      payloads[i] = acquire(slot.payload);
      const bool is_other = peek(slot.tag) != tags[i];
      return id != kAbsent && is_other;
    };
    if (is_cached()) {
      for (std::int64_t i = 0; i < count; ++i) {
        for (std::uint32_t step = 0; must_go_on(i, step);) ++step;
      }
      return;
    }
    // Large tables are fuller, and a branch would be a guess. So all take their first step, then
    // those that must their second, and so on.
    for (std::int64_t i = 0; i < count; ++i) {
      __builtin_prefetch(all + (tags[i] >> shift));
      kernels::prefetch_ahead(all + (tags[i] >> shift), 1);
    }
    std::array<std::uint16_t, kBatchRows> open;
    std::iota(open.data(), open.data() + count, 0);
    for (std::uint32_t step = 0; count > 0; ++step) {
      std::array<bool, kBatchRows> stays_open;
      for (std::int64_t k = 0; k < count; ++k) stays_open[k] = must_go_on(open[k], step);
      std::int64_t still_open = 0;
      for (std::int64_t k = 0; k < count; ++k) {
        open[still_open] = open[k];
        still_open += static_cast<std::int64_t>(stays_open[k]);
      }
      count = still_open;
    }
  }

  /// Returns once the smaller table's values are here. All tasks that need them share the work.
  void fill() const {
    while (parts_taken < parts) {
      const std::int64_t part = parts_taken++;
      if (part >= parts) break;
      fill_from({source->cut_at(part * source->size() / parts),
                 source->cut_at((part + 1) * source->size() / parts)});
      if (++parts_filled == parts) source.reset();
    }
    while (parts_filled < parts) std::this_thread::yield();
  }

  /// The first slot from `index` on, perhaps past the end, that follows a free one.
  [[nodiscard]] std::int64_t cut_at(std::int64_t index) const {
    while (at(index - 1).tag != 0) ++index;
    return index;
  }

  /// The values between two cuts land between the same places in a larger table.
  void fill_from(Range cuts) const {
    const int shift = bits - source->bits;
    for (std::int64_t i = cuts.begin << shift; i < cuts.end << shift; ++i) at(i) = {};
    for (std::int64_t i = cuts.begin; i < cuts.end; ++i) {
      const Slot& slot = source->at(i);
      if (slot.tag == 0) continue;
      Slot* free = home(slot.tag);
      while (free->tag != 0) free = after(free);
      *free = slot;
    }
  }

  int bits;
  Buffer<Slot> slots;
  std::int64_t parts = 0;
  mutable std::shared_ptr<const Slots> source;
  mutable std::atomic<std::int64_t> parts_taken = 0;
  mutable std::atomic<std::int64_t> parts_filled = 0;
};

struct Codebook::WordKey {
  [[nodiscard]] bool matches(std::uint64_t payload) const { return payload == word; }
  [[nodiscard]] std::uint64_t stage(Writer& /*writer*/) const { return word; }
  void commit(Writer& /*writer*/) const {}

  std::uint64_t word;
  std::uint32_t tag;
};

/// At least 8 bytes: shorter strings are words.
struct Codebook::StringKey {
  [[nodiscard]] bool matches(std::uint64_t payload) const {
    const char* record = record_at(payload);
    const std::size_t size = bytes.size();
    if (load<std::size_t>(record) != size) return false;
    const auto difference = [&](std::size_t at) {
      return load<std::uint64_t>(record + sizeof size + at) ^
             load<std::uint64_t>(bytes.data() + at);
    };
    std::uint64_t any = difference(0) | difference(size - 8);
    for (std::size_t at = 8; at + 8 < size; at += 8) any |= difference(at);
    return any == 0;
  }
  [[nodiscard]] std::uint64_t stage(Writer& writer) const {
    return reinterpret_cast<std::uintptr_t>(writer.stage(bytes));
  }
  void commit(Writer& writer) const {
    writer.store_ += sizeof(std::size_t) + bytes.size();
    writer.store_room_ -= sizeof(std::size_t) + bytes.size();
  }

  std::string_view bytes;
  std::uint32_t tag;
};

template <class Key>
EntityId Codebook::find(const Slots& slots, const Key& key) {
  for (Slot* slot = slots.home(key.tag);; slot = slots.after(slot)) {
    const EntityId id = acquire(slot->id);
    if (id == kAbsent || (peek(slot->tag) == key.tag && key.matches(slot->payload))) return id;
  }
}

/// The insertions of one block. It locks the table against growth when it first has to insert.
class Codebook::Writer::Session {
 public:
  Session(Writer* writer, Table Codebook::* table, std::shared_ptr<const Slots> Writer::* snapshot,
          const Codebook& codebook)
      : writer_(writer) {
    if (writer == nullptr) {
      slots_ = (codebook.*table).slots.get();
      return;
    }
    table_ = &(writer->codebook_.*table);
    snapshot_ = &(writer->*snapshot);
    if (*snapshot_ == nullptr) {
      lock();
      lock_.unlock();
    }
    slots_ = snapshot_->get();
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (room_ > 0) table_->reserved -= room_;
  }

  [[nodiscard]] const Slots& slots() const { return *slots_; }

  template <class Key>
  EntityId find_or_insert(const Key& key) {
    const EntityId id = find(*slots_, key);
    return id != kAbsent || writer_ == nullptr ? id : insert(key);
  }

  /// Counts values that were not in their home slot. Once they have cost as much as a sparser
  /// table would, and that still stays in cache, moves to one.
  void count_detours(std::int64_t count) {
    if (writer_ == nullptr || !slots_->is_cached()) return;
    writer_->detours_ += count;
    if (writer_->detours_ < 2 * slots_->size()) return;
    writer_->detours_ = 0;
    if (!lock_) lock_ = std::shared_lock(table_->growth);
    grow();
  }

 private:
  /// Unless somebody else just has.
  void grow() {
    if (slots_->bits == kMostBits) refuse_too_many();
    lock_.unlock();
    {
      const std::scoped_lock alone(table_->growth);
      if (table_->slots == *snapshot_) table_->slots = std::make_shared<const Slots>(*snapshot_);
    }
    lock();
  }

  void lock() {
    lock_ = std::shared_lock(table_->growth);
    if (*snapshot_ != table_->slots) *snapshot_ = table_->slots;
    slots_ = snapshot_->get();
    slots_->fill();
  }

  void reserve() {
    if (!lock_) lock();
    while (table_->reserved.fetch_add(kLease) + kLease > slots_->room()) {
      table_->reserved -= kLease;
      grow();
    }
    room_ = kLease;
  }

  template <class Key>
  EntityId insert(const Key& key) {
    if (room_ == 0) reserve();
    // Whatever can throw comes before a slot is claimed, since others wait for a claimed slot.
    const EntityId fresh = writer_->spare_id();
    const std::uint64_t payload = key.stage(*writer_);
    for (Slot* slot = slots_->home(key.tag);; slot = slots_->after(slot)) {
      std::uint32_t tag = acquire(slot->tag);
      if (tag == 0 && std::atomic_ref(slot->tag).compare_exchange_strong(tag, key.tag)) {
        std::atomic_ref(slot->payload).store(payload, std::memory_order_relaxed);
        std::atomic_ref(slot->id).store(fresh, std::memory_order_release);
        key.commit(*writer_);
        ++writer_->next_id_;
        --room_;
        return fresh;
      }
      if (tag != key.tag) continue;
      while (acquire(slot->id) == kAbsent) std::this_thread::yield();
      if (key.matches(slot->payload)) return slot->id;
    }
  }

  Writer* writer_;
  Table* table_ = nullptr;
  std::shared_ptr<const Slots>* snapshot_ = nullptr;
  const Slots* slots_ = nullptr;
  std::shared_lock<std::shared_mutex> lock_;
  std::int64_t room_ = 0;
};

EntityId Codebook::Writer::spare_id() {
  if (next_id_ == end_id_) {
    next_id_ = codebook_.next_id_.fetch_add(kLease, std::memory_order_relaxed);
    end_id_ = next_id_ + kLease;
    if (end_id_ > INT32_MAX) refuse_too_many();
  }
  return next_id_;
}

const std::byte* Codebook::Writer::stage(std::string_view bytes) {
  const std::size_t size = bytes.size();
  if (store_room_ < sizeof size + size) {
    store_size_ = std::clamp(4 * store_size_, kFirstStoreBytes, kStoreBytes);
    const std::size_t room = std::max(store_size_, sizeof size + size);
    const Buffer<std::byte> store(static_cast<std::int64_t>(room));
    const std::scoped_lock lock(codebook_.stores_lock_);
    codebook_.stores_.push_back(store);
    store_ = store.data();
    store_room_ = room;
  }
  std::memcpy(store_, &size, sizeof size);
  std::memcpy(store_ + sizeof size, bytes.data(), size);
  return store_;
}

Codebook::Codebook() {
  words_.slots = std::make_shared<const Slots>(kFirstBits);
  strings_.slots = std::make_shared<const Slots>(1);
}

void Codebook::encode(const Kernels& kernels, const std::uint64_t* words, std::int64_t count,
                      EntityId* ids, Writer* writer) const {
  // With a few rows inserted first, most of the others find their values there already.
  const std::int64_t first =
      writer != nullptr && writer->words_ == nullptr ? std::min(count, kFirstRows) : count;
  encode_words(kernels, words, first, ids, writer);
  if (first < count) encode_words(kernels, words + first, count - first, ids + first, writer);
}

void Codebook::encode_words(const Kernels& kernels, const std::uint64_t* words, std::int64_t count,
                            EntityId* __restrict ids, Writer* writer) const {
  Writer::Session session(writer, &Codebook::words_, &Writer::words_, *this);
  Slot* const slots = session.slots().slots.data();
  Block<std::uint64_t> hashes;
  kernels.hash_words(words, static_cast<std::size_t>(count), 32 - session.slots().bits,
                     hashes.data());

  // First without a branch: most values are in their home slot.
  const auto try_home = [&](std::int64_t i) {
    Slot& slot = slots[hashes[i]];
    const EntityId id = acquire(slot.id);
    ids[i] = acquire(slot.payload) == words[i] ? id : kAbsent;
  };
  std::int64_t row = 0;
  if (session.slots().bits > kCachedBits + 2 || writer == nullptr) {
    for (; row + kPrefetchRows < count; ++row) {
      __builtin_prefetch(&slots[hashes[row + kPrefetchRows]]);
      try_home(row);
    }
  }
#pragma GCC unroll 8
  for (; row < count; ++row) try_home(row);

  Block<std::uint16_t> misses;
  const std::size_t miss_count =
      kernels.find_zeros(ids, static_cast<std::size_t>(count), misses.data());
  if (miss_count == 0) return;
  Block<std::uint64_t> missed;
  for (std::size_t i = 0; i < miss_count; ++i) missed[i] = words[misses[i]];
  kernels.hash_words(missed.data(), miss_count, 0, hashes.data());

  for (std::size_t i = 0; i < miss_count; ++i)
    ids[misses[i]] = session.find_or_insert(WordKey{.word = missed[i], .tag = tag_of(hashes[i])});

  session.count_detours(static_cast<std::int64_t>(miss_count));
}

/// In stages of short loops, so that many cache misses overlap: hash, find the likely strings,
/// compare.
void Codebook::encode(const Kernels& /*kernels*/, const std::string_view* strings,
                      std::int64_t count, EntityId* __restrict ids, Writer* writer) const {
  Writer::Session session(writer, &Codebook::strings_, &Writer::strings_, *this);
  const Slots& slots = session.slots();
  Block<std::uint32_t> tags;
  for (std::int64_t i = 0; i < count; ++i) {
    __builtin_prefetch(strings[std::min(i + kPrefetchRows, count - 1)].data());
    tags[i] = tag_of(XXH3_64bits(strings[i].data(), strings[i].size()));
  }
  Block<std::uint64_t> payloads;
  Block<std::uint16_t> misses;
  std::size_t miss_count = 0;
  for (Range rest{0, count}; !rest.empty(); rest.begin += kBatchRows) {
    const Range batch = rest.head(kBatchRows);
    slots.find_tags(&tags[batch.begin], batch.size(), ids + batch.begin, &payloads[batch.begin]);
    for (std::int64_t i = batch.begin; !slots.is_cached() && i < batch.end; ++i) {
      __builtin_prefetch(record_at(payloads[i]));
      __builtin_prefetch(record_at(payloads[i] + strings[i].size() + sizeof(std::size_t) - 1));
    }
    for (std::int64_t i = batch.begin; i < batch.end; ++i) {
      misses[miss_count] = static_cast<std::uint16_t>(i);
      const StringKey key{.bytes = strings[i], .tag = tags[i]};
      miss_count += static_cast<std::size_t>(ids[i] == kAbsent || !key.matches(payloads[i]));
    }
  }
  for (const std::uint16_t i : std::span(misses.data(), miss_count))
    ids[i] = session.find_or_insert(StringKey{.bytes = strings[i], .tag = tags[i]});
}

}  // namespace asofx::detail
