#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "asofx/asofx.hpp"
#include "asofx/checkpoint.hpp"
#include "reseal.hpp"
#include "runtime/checkpoint/checkpoint.hpp"
#include "support/refusal.hpp"

namespace asofx::testing {
namespace {

using detail::CheckpointKind;
using detail::CheckpointReader;
using detail::CheckpointWriter;

template <class Write>
std::string written(Write write) {
  CheckpointWriter out(CheckpointKind::stream);
  write(out);
  return out.finish();
}

std::string example() {
  return written([](CheckpointWriter& out) {
    out.integer(INT64_MIN);
    out.text(std::string_view("a\0b", 3));
  });
}

::testing::AssertionResult is_refused(const std::string& checkpoint, std::string_view cause) {
  return refuses([&] { CheckpointReader(checkpoint, CheckpointKind::stream); },
                 ErrorCode::bad_checkpoint, {}, {cause});
}

TEST(Envelope, GivesBackWhatWasWritten) {
  const std::string checkpoint = example();
  CheckpointReader in(checkpoint, CheckpointKind::stream);
  EXPECT_EQ(in.integer(), INT64_MIN);
  EXPECT_TRUE(refuses([&] { in.finish(); }, ErrorCode::bad_checkpoint, {}, {"11 bytes are left"}));
  EXPECT_EQ(in.text(), std::string_view("a\0b", 3));
  in.finish();
  EXPECT_TRUE(refuses([&] { in.integer(); }, ErrorCode::bad_checkpoint, {}, {"past its end"}));
}

TEST(Envelope, NamesEachCauseOfRefusal) {
  const std::string good = example();
  for (std::size_t at = 0; at < good.size(); ++at) {
    EXPECT_TRUE(is_refused(good.substr(0, at), "truncated")) << at;
    for (int bit = 0; bit < 8; ++bit) {
      std::string altered = good;
      altered[at] = static_cast<char>(altered[at] ^ (1 << bit));
      EXPECT_TRUE(is_refused(altered, at < 8 ? "not an asofx checkpoint" : "altered")) << at;
    }
  }
  EXPECT_TRUE(is_refused(good + '\0', "altered"));
  EXPECT_TRUE(is_refused("PAR1", "not an asofx checkpoint"));
  EXPECT_TRUE(is_refused(CheckpointWriter(CheckpointKind::merger).finish(),
                         "of a merger, not of a stream"));
  std::string newer = good;
  newer[kVersionAt] = detail::kCheckpointVersion + 1;
  EXPECT_TRUE(is_refused(resealed(newer), "too new"));
}

TEST(Envelope, CarriesANoteBesideTheState) {
  const std::string noted = with_note(with_note(example(), "a longer one"), "note");
  EXPECT_EQ(note_of(noted), "note");
  EXPECT_EQ(CheckpointReader(noted, CheckpointKind::stream).integer(), INT64_MIN);
  EXPECT_EQ(with_note(noted, ""), example());
  EXPECT_TRUE(refuses([&] { with_note(noted + "x", ""); }, ErrorCode::bad_checkpoint));
}

TEST(Envelope, BoundsACountByTheBytesThatRemain) {
  for (const std::int64_t count : {-1, 0, 8, 9}) {
    const std::string checkpoint = written([&](CheckpointWriter& out) {
      out.integer(count);
      out.integer(0);
    });
    CheckpointReader in(checkpoint, CheckpointKind::stream);
    if (count == 0 || count == 8) {
      EXPECT_EQ(in.count(), count);
    } else {
      EXPECT_TRUE(refuses([&] { in.count(); }, ErrorCode::bad_checkpoint));
    }
  }
}

TEST(Envelope, RefusesATablePastTheLimitBeforeCopyingIt) {
  const Table huge({{"v", Column::view("n", 8 * detail::kMaxCheckpointBytes, {})}});
  EXPECT_TRUE(refuses([&] { CheckpointWriter(CheckpointKind::stream).table(huge); },
                      ErrorCode::bad_checkpoint, {}, {"too large", "256 GiB"}));
}

Options through_checkpoint(const Options& options) {
  const std::string checkpoint = written([&](CheckpointWriter& out) { out.options(options); });
  return CheckpointReader(checkpoint, CheckpointKind::stream).options();
}

TEST(Envelope, CarriesOptionsButNotTheInstructionSet) {
  const Options options{.on = "t",
                        .by = {"a,b", ""},
                        .tolerance = "1.5h",
                        .allow_exact_matches = false,
                        .duplicates = Duplicates::first,
                        .n_prev = 2,
                        .offset = {"-5s"},
                        .columns = std::vector<std::string>(),
                        .suffix = "",
                        .add = {Added::age},
                        .threads = 3,
                        .instruction_set = "of another machine"};
  const Options back = through_checkpoint(options);
  for (const OptionInfo& option : option_list()) {
    EXPECT_EQ(get_option(back, option.name),
              get_option(option.name == "instruction_set" ? Options() : options, option.name));
  }
  EXPECT_EQ(back.columns, options.columns);
  EXPECT_TRUE(back.offset.is_list);
  EXPECT_EQ(through_checkpoint({}).columns, std::nullopt);
  EXPECT_TRUE(refuses([] { through_checkpoint({.n_prev = -1}); }, ErrorCode::bad_checkpoint, {},
                      {"n_prev"}));
}

TEST(Envelope, WritesNothingOfOtherRowsOrFromUnderNulls) {
  const auto checkpoint_of = [](std::int64_t hidden, const char* text) {
    const std::array<std::int64_t, 2> values{7, hidden};
    const std::array<std::int32_t, 3> offsets{1, 2, 4};
    const auto validity = static_cast<std::uint8_t>(1 | hidden << 2);
    const Table table({{"v", Column::view("l", 2, {&validity, values.data()})},
                       {"b", Column::view("b", 2, {&validity, &values[1]})},
                       {"s", Column::view("u", 2, {&validity, offsets.data(), text})}});
    return written([&](CheckpointWriter& out) { out.table(table); });
  };
  EXPECT_EQ(checkpoint_of(1, "aKbcd"), checkpoint_of(63, "wKxyz"));
  EXPECT_NE(checkpoint_of(1, "aKbcd"), checkpoint_of(1, "aLbcd"));
}

}  // namespace
}  // namespace asofx::testing
