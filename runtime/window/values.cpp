#include "runtime/window/values.hpp"

#include <algorithm>

namespace asofx::detail {
namespace {

/// Copying a row into the order of the runs costs about as much as reading this many in place.
constexpr std::int64_t kCopyCost = 2;

}  // namespace

ValueColumn::ValueColumn(Column plain)
    : column_(std::move(plain)),
      locator_(std::make_shared<const Locator>(column_.data().starts)),
      key_type_(KeyType::of(type().format)),
      may_have_nulls_(type().layout == Layout::null ||
                      std::ranges::any_of(column_.data().chunks, &Array::may_have_nulls)) {
  if (key_type_) values_.emplace(column_.data(), locator_);
}

Number ValueColumn::number() const {
  if (!key_type_) return Number::whole;
  if (key_type_->is_uint64()) return Number::biased;
  return key_type_->kind == KeyType::Kind::real || key_type_->kind == KeyType::Kind::null
             ? Number::real
             : Number::whole;
}

void ValueColumn::read(RowBlock& rows, std::int64_t* out) const {
  if (!values_ || !key_type_) {
    BlockBits bits;
    gather_bits(column_.data(), 1, *locator_, rows, bits);
    for (std::int64_t i = 0; i < rows.size(); ++i) out[i] = test_bit(bits.data(), i) ? 1 : 0;
  } else if (key_type_->is_natural()) {
    values_->gather(rows, out);
  } else {
    Block<std::int64_t> stored;
    values_->gather(rows, stored.data());
    key_type_->to_natural(rows.kernels(), stored.data(), 0, rows.size(), out);
  }
}

void ValueColumn::strike_nulls(RowBlock& rows, bool* valid) const {
  if (!may_have_nulls_) return;
  BlockBits bits{};
  if (type().layout != Layout::null) gather_bits(column_.data(), 0, *locator_, rows, bits);
  for (std::int64_t i = 0; i < rows.size(); ++i) valid[i] &= test_bit(bits.data(), i);
}

CellReader::CellReader(const Subject& subject, const RunSet& runs, std::int64_t rows_read,
                       Scheduler& scheduler)
    : subject_(subject), runs_(runs), kernels_(scheduler.kernels()) {
  if (rows_read <= runs.size() * kCopyCost) return;
  values_ = Buffer<std::int64_t>(runs.size());
  if (subject.weight != nullptr) weights_ = Buffer<std::int64_t>(runs.size());
  if (may_have_nulls()) valid_ = Buffer<bool>(runs.size());
  const Cells all = cells_in(values_.data(), weights_.data(), valid_.data());
  scheduler.for_each_block(runs.size(), [&](Range block, Worker&) {
    Batch batch(*this);
    batch.add(block);
    fill(batch, all, block.begin);
    return true;
  });
  copy_ = all;
}

bool CellReader::may_have_nulls() const {
  return subject_.column->may_have_nulls() ||
         (subject_.weight != nullptr && subject_.weight->may_have_nulls());
}

Cells CellReader::cells_in(std::int64_t* values, std::int64_t* weights, bool* valid) const {
  const bool weighted = subject_.weight != nullptr;
  return {.values = values,
          .weights = weighted ? weights : nullptr,
          .valid = may_have_nulls() ? valid : nullptr,
          .number = subject_.column->number(),
          .weight_number = weighted ? subject_.weight->number() : Number::whole};
}

void CellReader::fill(const Batch& batch, const Cells& out, std::int64_t first) const {
  RowBlock rows(kernels_, batch.rows_.data(), batch.size_);
  if (subject_.wants_rows) {
    std::copy_n(batch.rows_.data(), batch.size_, out.values + first);
  } else {
    subject_.column->read(rows, out.values + first);
  }
  if (out.weights != nullptr) subject_.weight->read(rows, out.weights + first);
  if (out.valid == nullptr) return;
  std::fill_n(out.valid + first, batch.size_, true);
  subject_.column->strike_nulls(rows, out.valid + first);
  if (out.weights != nullptr) subject_.weight->strike_nulls(rows, out.valid + first);
}

Cells CellReader::Batch::read() {
  if (reader_.copy_) return *reader_.copy_;
  const Cells cells = reader_.cells_in(values_.data(), weights_.data(), valid_.data());
  if (size_ > 0) reader_.fill(*this, cells, 0);
  size_ = 0;
  return cells;
}

}  // namespace asofx::detail
