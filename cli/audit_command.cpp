#include "cli/audit_command.hpp"

#include <arrow/io/interfaces.h>

#include <filesystem>
#include <functional>

#include "cli/inputs/prepare.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"

namespace asofx::cli {
namespace {

std::string Findings::* form_for(const Destination& destination) {
  std::string format = destination.format;
  if (format.empty()) {
    const std::string extension = std::filesystem::path(destination.path).extension();
    format = extension.empty() ? "text" : extension.substr(1);
  }
  if (format == "text" || format == "txt") return &Findings::text;
  if (format == "json") return &Findings::json;
  if (format == "html" || format == "htm") return &Findings::html;
  throw Error(ErrorCode::invalid_option,
              "a report is text, json or html, not " + in_quotes(format) +
                  "; choose with --format, or write one of its tables with --table");
}

void run(Job job, const Inquiry& inquiry, const Settings& settings,
         const std::function<Findings(const Loaded&, const Options&)>& find) {
  const Destination& destination = settings.destination;
  // A bad destination is refused before the work starts.
  std::optional<TableWriter> writer;
  std::optional<OutputFile> file;
  const auto form = inquiry.table.empty() ? form_for(destination) : nullptr;
  if (form == nullptr) {
    writer.emplace(destination);
  } else {
    file.emplace(destination.path);
  }

  Progress progress(!settings.quiet);
  job.options.columns.emplace();  // Only the right columns that decide matches are read.
  Inputs inputs({&job, 1}, true, destination.path);
  const Loaded loaded = inputs.load(settings.memory_limit, progress);
  Options options = job.options;
  options.columns.reset();
  progress.begin("joining", 90);
  const Findings findings = inputs.naming_files([&] { return find(loaded, options); });

  if (writer) {
    progress.begin("writing", 100);
    writer->write(to_output(findings.table(inquiry.table)), progress);
    progress.close();
    return;
  }
  progress.close();
  const auto stream = file->stream();
  check(stream->Write(findings.*form));
  check(stream->Close());
  file->commit();
}

}  // namespace

void run_audit(const Job& job, const Inquiry& inquiry, const Settings& settings) {
  validate_audit(job.options, inquiry.every);
  run(job, inquiry, settings, [&](const Loaded& inputs, const Options& options) {
    return audit(inputs.left, inputs.right(), options, inquiry.every);
  });
}

void run_explain(const Job& job, const Inquiry& inquiry, const Settings& settings) {
  validate_explain(job.options, inquiry.nearby);
  run(job, inquiry, settings, [&](const Loaded& inputs, const Options& options) {
    return explain(inputs.left, inputs.right(), inquiry.row, options, inquiry.nearby);
  });
}

}  // namespace asofx::cli
