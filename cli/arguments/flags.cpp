#include "cli/arguments/flags.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "cli/support/messages.hpp"

namespace asofx::cli {
namespace {

struct ReadingFlag {
  const char* name;
  std::string Source::* member;
  const char* placeholder;
  const char* help;
  std::array<std::string_view, 2> choices{};  ///< If it takes no other values.
};

constexpr std::array<ReadingFlag, 6> kReadingFlags{{
    {"time_format", &Source::time_format, "FORMAT",
     "How times are spelled, as for strptime, such as '%d/%m/%Y %H:%M'"},
    {"timezone", &Source::timezone, "ZONE", "Zone of keys that have none, such as Europe/Paris"},
    {"decimal_mark", &Source::decimal_mark, ".|,", "Settles numbers such as 1,234", {".", ","}},
    {"entity_spaces",
     &Source::entity_spaces,
     "keep|drop",
     "Whether spaces around a CSV entity, and its Unicode form, are part of its name",
     {"keep", "drop"}},
    {"encoding", &Source::encoding, "NAME",
     "Encoding of CSV, such as windows-1252 or utf-16 (default: utf-8)"},
    {"separator", &Source::separator, "CHARACTER",
     "Separator of CSV (default: the comma, semicolon, tab or bar beside the key's name)"},
}};

/// Splits at each comma that has no backslash before it, and drops empty items.
void append_items(std::string_view list, std::vector<std::string>& items) {
  items.emplace_back();
  for (const char byte : list) {
    if (byte != ',') {
      items.back() += byte;
    } else if (items.back().ends_with('\\')) {
      items.back().back() = ',';
    } else {
      items.emplace_back();
    }
  }
  std::erase(items, "");
}

}  // namespace

void add_matching_flags(CLI::App& command, Job& job, Window* extent) {
  for (const OptionInfo& info : extent != nullptr ? window_option_list() : option_list()) {
    const auto set = [&job, &info, extent](const std::vector<std::string>& values) {
      extent != nullptr ? set_window_option(*extent, job.options, info.name, values)
                        : set_option(job.options, info.name, values);
      if (info.placeholder.starts_with("COLUMN")) {
        job.mentioned_columns.insert(job.mentioned_columns.end(), values.begin(), values.end());
      }
    };
    const std::string name = flag_name(info.name);
    const std::string help(info.help);
    CLI::Option* flag = nullptr;
    if (info.kind == OptionInfo::Kind::boolean) {
      flag = command.add_flag_function(
          name + ",!--no-" + name.substr(2),
          [set](std::int64_t count) { set({count > 0 ? "true" : "false"}); }, help);
      flag->take_last();
    } else if (info.kind == OptionInfo::Kind::single) {
      flag = command.add_option_function<std::string>(
          name, [set](const std::string& value) { set({value}); }, help);
      flag->option_text(std::string(info.placeholder));
    } else {
      // Not one of CLI11's own lists, which would strip the brackets from a name such as "[mm]".
      const auto items = std::make_shared<std::vector<std::string>>();
      const auto extend = [set, items, &job, &info](const std::string& value) {
        append_items(value, *items);
        set(*items);
        if (info.name == "offset" && value.ends_with(',')) job.options.offset.is_list = true;
      };
      flag = command.add_option_function<std::string>(name, extend, help)->trigger_on_parse();
      flag->option_text(std::string(info.placeholder) + ",...");
    }
    flag->group("Joining");
  }
}

void add_reading_flags(CLI::App& command, Job& job) {
  for (const ReadingFlag& reading : kReadingFlags) {
    // CLI11 applies flags in the order of their definition, so one for a side has the last word.
    const std::array flags{
        command
            .add_option_function<std::string>(
                flag_name(reading.name),
                [&job, &reading](const std::string& value) {
                  job.left.*reading.member = job.right.*reading.member = value;
                },
                reading.help)
            ->option_text(reading.placeholder)
            ->group("Reading (for one side only: --left-encoding, --right-timezone and so on)"),
        command.add_option(flag_name(Side::left, reading.name), job.left.*reading.member)
            ->group(""),
        command.add_option(flag_name(Side::right, reading.name), job.right.*reading.member)
            ->group("")};
    if (reading.choices[0].empty()) continue;
    for (CLI::Option* flag : flags) {
      flag->check([&choices = reading.choices](const std::string& value) {
        if (std::ranges::count(choices, value) != 0) return std::string();
        return "give '" + std::string(choices[0]) + "' or '" + std::string(choices[1]) + "'";
      });
    }
  }
}

void add_settings(CLI::App& command, Settings& settings) {
  command
      .add_option("-o,--output", settings.destination.path,
                  "Write here, in the format of the extension (default: CSV on standard output)")
      ->option_text("FILE");
  command
      .add_option("--format", settings.destination.format,
                  "Write this format, whatever the extension")
      ->option_text("csv|tsv|parquet|arrow|arrows");
  command.add_flag_callback(
      "-q,--quiet", [&settings] { settings.quiet = true; },
      "Show neither progress nor the summary");
  for (CLI::Option* size :
       {command.add_option("--memory-limit", settings.memory_limit,
                           "Most memory for rows, such as 8GiB (default: half of the machine's)"),
        command.add_option("--cache-limit", settings.cache_limit,
                           "Most freed memory to keep for reuse, such as 64MiB")}) {
    size->transform(CLI::AsSizeValue(false))->option_text("SIZE");
  }
  command.get_option("--memory-limit")->check(CLI::Range(std::int64_t{1}, INT64_MAX));
}

void refuse_left_reading_flags(CLI::App& group) {
  for (const ReadingFlag& reading : kReadingFlags) {
    group.get_option(flag_name(Side::left, reading.name))->check([](const std::string&) {
      return std::string("give it before the first --with");
    });
  }
}

}  // namespace asofx::cli
