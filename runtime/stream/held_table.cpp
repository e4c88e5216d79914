#include "runtime/stream/held_table.hpp"

namespace asofx::detail {

HeldTable::HeldTable(const Table& model, RowSpan numbers, std::int64_t next_number)
    : next_number_(next_number) {
  for (const auto& [name, column] : model.columns()) {
    const Type& type = column.data().type;
    names_.push_back(name);
    columns_.push_back(is_flat(type) ? make_flat_column(type) : make_chunked_column(type));
  }
  numbers_.append(numbers.data(), std::ssize(numbers));
}

std::int64_t HeldTable::bytes() const {
  std::int64_t total = 0;
  for (const std::unique_ptr<HeldColumn>& held : columns_) total += held->bytes();
  return total;
}

Table HeldTable::table() const {
  std::vector<NamedColumn> named;
  named.reserve(names_.size());
  for (const std::string& name : names_) named.push_back({name, column(named.size())});
  return Table(std::move(named));
}

void HeldTable::append(const Table& rows, Scheduler& scheduler) {
  for (std::size_t i = 0; i < columns_.size(); ++i)
    columns_[i]->append(rows.columns()[i].column.data(), scheduler);
  size_ += rows.rows();
}

void HeldTable::truncate(std::int64_t size) noexcept {
  for (const std::unique_ptr<HeldColumn>& held : columns_) held->truncate(size);
  size_ = size;
}

void HeldTable::keep(RowSpan slots, Scheduler& scheduler) {
  for (const std::unique_ptr<HeldColumn>& held : columns_) held->prepare_to_keep(slots, scheduler);
  const std::int64_t listed = numbers_.size();
  numbers_.grow_to(std::ssize(slots), 0);
  for (std::int64_t i = 0; i < std::ssize(slots); ++i)
    numbers_[i] = slots[i] < listed ? numbers_[slots[i]] : next_number_ + slots[i] - listed;
  numbers_.truncate(std::ssize(slots));
  next_number_ += size_ - listed;
  for (const std::unique_ptr<HeldColumn>& held : columns_) held->keep(slots);
  size_ = std::ssize(slots);
}

}  // namespace asofx::detail
