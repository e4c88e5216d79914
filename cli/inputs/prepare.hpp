#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cli/inputs/inputs.hpp"
#include "cli/text/cells.hpp"

namespace asofx::cli {

/// Some or all rows of an input, as they were read.
struct Sample {
  ArrowTable table{};
  Evidence evidence{};
};

struct Prepared {
  ArrowTable table{};
  Options options{};  ///< For a right input: its job's, with the hidden columns attached.
};

/// Why a sample cannot be prepared. Its row counts within the sample.
struct Refusal : Error {
  Refusal(const Error& error, std::size_t at_fault, bool may_be_lifted)
      : Error(error), input(at_fault), is_doubt(may_be_lifted) {}
  std::size_t input;
  bool is_doubt;  ///< Further rows may lift it.
};

/// Gives the keys and entities of a sample of each input comparable types, and notes the samples'
/// evidence, also where it throws a `Refusal`.
///
/// A column that had to be converted for comparing is followed by a hidden one with its form for
/// the output, which the join carries along and `to_output` puts in its place.
std::vector<Prepared> prepare(const Inputs& inputs, std::span<Sample> samples);

ArrowTable to_output(const Table& joined);

}  // namespace asofx::cli
