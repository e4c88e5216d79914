#include "cli/arguments/with_groups.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "cli/arguments/flags.hpp"
#include "cli/support/messages.hpp"

namespace asofx::cli {

std::vector<Words> take_with_groups(int& argc, char** argv) {
  const Words words(argv, argv + argc);
  std::vector<Words> groups;
  if (words.size() < 2 || words[1] != "join") return groups;
  for (const std::string& word : words) {
    if (word == "--" && groups.empty()) break;
    if (word == "--with" || word.starts_with("--with=")) groups.emplace_back();
    if (groups.empty()) continue;
    groups.back().push_back(word);
    --argc;
  }
  return groups;
}

Job parse_with_group(Job job, Words words, Settings& settings) {
  CLI::App group;
  group.add_option("--with", job.right.path)->required();
  add_settings(group, settings);
  add_matching_flags(group, job);
  add_reading_flags(group, job);
  refuse_left_reading_flags(group);
  const Source left = job.left;
  std::ranges::reverse(words);
  group.parse(words);
  job.left = left;

  // The group's --on replaces both sides' names, and its --right-on leaves a shared --on the
  // left's.
  const auto settle = [&group](const std::string& name, auto& both, auto& of_left, auto& of_right) {
    const bool has_left = group.count(flag_name(Side::left, name)) != 0;
    const bool has_right = group.count(flag_name(Side::right, name)) != 0;
    const bool has_both = group.count(flag_name(name)) != 0;
    if (!has_both && (both.empty() || !(has_left || has_right))) return;
    const auto inherited = has_both ? std::decay_t<decltype(both)>() : std::exchange(both, {});
    if (!has_left) of_left = inherited;
    if (!has_right) of_right = inherited;
  };
  Options& options = job.options;
  settle("on", options.on, options.left_on, options.right_on);
  settle("by", options.by, options.left_by, options.right_by);
  validate(options);
  return job;
}

}  // namespace asofx::cli
