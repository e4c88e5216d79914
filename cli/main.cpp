// Runs the subcommand, and turns a failure into a message and an exit status.

#include <iostream>
#include <new>
#include <string>
#include <variant>

#include "asofx/system.hpp"
#include "cli/arguments/arguments.hpp"
#include "cli/audit_command.hpp"
#include "cli/files/dataset.hpp"
#include "cli/join_command.hpp"
#include "cli/support/messages.hpp"
#include "cli/window_command.hpp"

namespace asofx::cli {
namespace {

void dispatch(const Invocation& call) {
  if (call.settings.cache_limit) set_cache_limit(*call.settings.cache_limit);
  const Job& job = call.jobs.front();
  switch (call.verb) {
    case Verb::join:
      run_join(call.jobs, call.settings);
      break;
    case Verb::audit:
      run_audit(job, call.inquiry, call.settings);
      break;
    case Verb::explain:
      run_explain(job, call.inquiry, call.settings);
      break;
    case Verb::window:
      run_window(job, call.extent, call.settings);
      break;
  }
}

/// Such as "quotes.csv: ", or nothing if the error is about no file.
std::string file_at_fault(const Error& error) {
  const auto* about = dynamic_cast<const FileError*>(&error);
  if (about == nullptr) return "";
  return (about->path == "-" ? "standard input" : about->path) + ": ";
}

Exit run(int argc, char** argv) {
  try {
    const std::variant<Invocation, Exit> parsed = parse_arguments(argc, argv);
    if (const auto* done = std::get_if<Exit>(&parsed)) return *done;
    dispatch(std::get<Invocation>(parsed));
    return Exit::success;
  } catch (const Error& error) {
    const std::string file = file_at_fault(error);
    const std::string flags = flags_mentioned(error.what());
    print_error(file + error.what() + (flags.empty() ? "" : " (type " + flags + ")"));
    return error.code() == ErrorCode::invalid_option ? Exit::bad_usage : Exit::bad_input;
  }
}

}  // namespace
}  // namespace asofx::cli

int main(int argc, char** argv) {
  try {
    return static_cast<int>(asofx::cli::run(argc, argv));
  } catch (const std::bad_alloc&) {
    std::cerr
        << "asofx: out of memory; lower --memory-limit, or attach fewer columns with --columns\n";
  } catch (const std::exception& failure) {
    asofx::cli::print_error(failure.what());
  }
  return static_cast<int>(asofx::cli::Exit::bad_input);
}
