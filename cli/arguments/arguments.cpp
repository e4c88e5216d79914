// The subcommands and their arguments.

#include "cli/arguments/arguments.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <iostream>
#include <string>
#include <vector>

#include "asofx/system.hpp"
#include "cli/arguments/examples.hpp"
#include "cli/arguments/flags.hpp"
#include "cli/arguments/with_groups.hpp"
#include "cli/support/memory.hpp"
#include "cli/support/messages.hpp"
#include "cli/support/parallel.hpp"

namespace asofx::cli {
namespace {

/// The arguments that every subcommand on two files shares.
void add_job(CLI::App& command, Job& job, Window* extent = nullptr) {
  command
      .add_option("LEFT", job.left.path,
                  "The rows to keep: a CSV, Parquet or Arrow IPC file, a folder, a glob in quotes, "
                  "or - for standard input")
      ->required()
      ->option_text(" ");
  command.add_option("RIGHT", job.right.path, "The rows to attach, in any of these forms")
      ->required()
      ->option_text(" ");
  add_matching_flags(command, job, extent);
  add_reading_flags(command, job);
  command.parse_complete_callback([&job] {
    validate(job.options);
    limit_threads(job.options.threads);
  });
}

/// CLI11's own integers would read 010 as octal.
CLI::Option* add_decimal(CLI::App& command, const char* name, std::int64_t& number,
                         const char* help) {
  const auto read = [name, &number](const std::string& text) {
    const char* end = text.data() + text.size();
    const auto [stop, fault] = std::from_chars(text.data(), end, number);
    if (fault != std::errc() || stop != end) {
      throw CLI::ValidationError(name, in_quotes(text) + " is no whole number of 64 bits");
    }
  };
  return command.add_option_function<std::string>(name, read, help)->option_text("N");
}

/// A subcommand that writes a report, or one of its `tables`.
void describe_report(CLI::App& command, Inquiry& inquiry, const char* tables) {
  command.get_option("--output")
      ->description("Write here, in the format of the extension (default: standard output)");
  command.get_option("--format")
      ->option_text("text|json|html")
      ->description("Write this format; with --table, one of join's");
  command.get_option("--quiet")->description("Show no progress");
  command.add_option("--table", inquiry.table, "Write this table instead of the report")
      ->option_text(tables);
}

/// They fill in `job`, and all of `call` but its jobs.
void add_subcommands(CLI::App& app, Invocation& call, Job& job) {
  const auto add = [&](Verb verb, const char* name, const char* help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.final_callback([&call, verb] { call.verb = verb; });
    add_settings(command, call.settings);
    add_job(command, job, verb == Verb::window ? &call.extent : nullptr);
    return command;
  };
  app.require_subcommand(0, 1);

  CLI::App& join = add(Verb::join, "join", "Join two files or more, in any order of rows");
  join.add_option("--with", "Another right file; the flags after it are for that file alone")
      ->option_text("FILE");
  join.footer(kJoinExamples);

  CLI::App& audit =
      add(Verb::audit, "audit", "Count what a join matches, by reason, entity and period");
  describe_report(audit, call.inquiry, "reasons|entities|periods|ages|most_reused");
  audit
      .add_option_function<std::string>(
          "--every", [&call](const std::string& text) { call.inquiry.every = text; },
          "Length of a period, such as 1d; a number for numeric keys")
      ->option_text("DISTANCE");
  audit.footer(kAuditExamples);

  CLI::App& explain =
      add(Verb::explain, "explain", "Tell why each right row near one left row won or lost");
  describe_report(explain, call.inquiry, "nearby");
  add_decimal(explain, "--row", call.inquiry.row, "The left row, from 0")->required();
  add_decimal(explain, "--nearby", call.inquiry.nearby,
              "Right rows to list on each side (default: 3)");
  explain.footer(kExplainExamples);

  add(Verb::window, "window", "Summarise the right rows around each left row")
      .footer(kWindowExamples);
}

void print_usage_error(const CLI::App& app, std::string fault) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  if (fault.starts_with("asofx: ")) fault.erase(0, fault.find(' ') + 1);
  const std::string verb = chosen.empty() ? "" : chosen[0]->get_name() + " ";
  print_error(fault + "; see `asofx " + verb + "--help`");
}

}  // namespace

std::variant<Invocation, Exit> parse_arguments(int argc, char** argv) {
  CLI::App app("As-of joins: attach to each left row the right row in force at its time.", "asofx");
  const auto formatter = std::make_shared<CLI::Formatter>();
  formatter->enable_footer_formatting(false);
  formatter->enable_default_flag_values(false);
  formatter->long_option_alignment_ratio(0.2F);
  app.formatter(formatter);
  app.footer(std::string(kJoinExamples) + "\n\n`asofx SUBCOMMAND --help` lists the options.");
  app.set_version_flag("--version", "asofx " + std::string(version()));
  app.add_flag_callback(
      "--instruction-sets",
      [] {
        for (const std::string_view name : instruction_sets()) std::cout << name << '\n';
        throw CLI::Success();
      },
      "List the instruction sets that this machine runs, best first");

  Invocation call{.settings = {.memory_limit = default_memory_limit()}};
  Job job;
  add_subcommands(app, call, job);
  const std::vector<Words> groups = take_with_groups(argc, argv);
  app.get_subcommand("join")->get_option("RIGHT")->required(groups.empty());
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      std::cerr << app.help();
      return Exit::bad_usage;
    }
    call.jobs.assign(app.get_subcommands()[0]->count("RIGHT"), job);
    for (const Words& words : groups)
      call.jobs.push_back(parse_with_group(job, words, call.settings));
    return call;
  } catch (const CLI::Success& done) {
    app.exit(done);
    return Exit::success;
  } catch (const CLI::ExtrasError& error) {
    const bool has_flag = std::string_view(error.what()).find(" -") != std::string_view::npos;
    print_usage_error(app, error.what() + std::string(has_flag ? "" : "; put a glob in quotes"));
    return Exit::bad_usage;
  } catch (const CLI::ParseError& error) {
    print_usage_error(app, error.what());
    return Exit::bad_usage;
  }
}

}  // namespace asofx::cli
