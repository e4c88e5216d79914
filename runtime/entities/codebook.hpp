#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <vector>

#include "runtime/support/dispatch.hpp"
#include "runtime/support/memory.hpp"

namespace asofx::detail {

/// Equal values have the same id. Ids are nearly dense, and which value gets which is arbitrary.
using EntityId = std::uint32_t;

inline constexpr EntityId kAbsent = 0;  ///< Not in the codebook.
inline constexpr EntityId kNullEntity = 1;
inline constexpr EntityId kUnmatchable = 2;  ///< A left value that no right value can equal.

/// Gives ids to 64-bit words and to byte strings, which it compares by value. Any number of tasks
/// may look up and insert at once; finding a value that is already there takes no lock.
class Codebook {
  struct Slot;
  struct Slots;

  /// An open-addressing table that is replaced, never changed in size.
  struct Table {
    std::shared_mutex growth;  ///< Shared by those who insert, held alone to replace `slots`.
    std::shared_ptr<const Slots> slots;
    std::atomic<std::int64_t> reserved = 0;
  };

 public:
  /// What one task needs in order to insert.
  class Writer {
   public:
    explicit Writer(Codebook& codebook) : codebook_(codebook) {}

   private:
    friend class Codebook;
    class Session;

    EntityId spare_id();
    const std::byte* stage(std::string_view bytes);

    Codebook& codebook_;
    std::shared_ptr<const Slots> words_;  ///< Possibly outdated, which only causes misses.
    std::shared_ptr<const Slots> strings_;
    EntityId next_id_ = 0;
    EntityId end_id_ = 0;
    std::int64_t detours_ = 0;
    std::byte* store_ = nullptr;
    std::size_t store_room_ = 0;
    std::size_t store_size_ = 0;
  };

  Codebook();

  /// Above every id given so far.
  [[nodiscard]] EntityId id_bound() const { return next_id_.load(std::memory_order_relaxed); }

  /// Encodes up to a block. Without a writer nothing is inserted, and nobody else may be inserting.
  void encode(const Kernels& kernels, const std::uint64_t* words, std::int64_t count, EntityId* ids,
              Writer* writer) const;
  void encode(const Kernels& kernels, const std::string_view* strings, std::int64_t count,
              EntityId* ids, Writer* writer) const;

 private:
  struct WordKey;
  struct StringKey;

  void encode_words(const Kernels& kernels, const std::uint64_t* words, std::int64_t count,
                    EntityId* ids, Writer* writer) const;
  template <class Key>
  static EntityId find(const Slots& slots, const Key& key);

  Table words_;
  Table strings_;
  std::atomic<EntityId> next_id_ = kUnmatchable + 1;
  std::mutex stores_lock_;
  std::vector<Buffer<std::byte>> stores_;  ///< The strings, each after its size.
};

}  // namespace asofx::detail
