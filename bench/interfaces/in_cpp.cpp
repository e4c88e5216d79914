#include <map>
#include <memory>
#include <string>

#include "asofx/asofx.hpp"
#include "inputs.hpp"

namespace asofx::bench {
namespace {

using Time = std::chrono::sys_time<std::chrono::microseconds>;

std::int64_t cells(const Table& table) { return table.rows() * std::ssize(table.columns()); }

Keys keys_of(const Table& table) { return {table["t"], {table["symbol"]}}; }

Call look_ups(const Inputs& in, const Options& options) {
  std::vector<std::pair<Value, Value>> wanted;
  for (std::int64_t at = 0; at < kLookUps; ++at) {
    const std::int64_t row = at * in.left.rows() / kLookUps;
    wanted.emplace_back(in.left["t"].at<Time>(row).value_or(Time()),
                        in.left["symbol"].text_at(row).value_or(""));
  }
  return [wanted, index = Index(in.right, options), defaults = Options()] {
    std::int64_t found = 0;
    for (const auto& [key, symbol] : wanted) found += index.find(key, {symbol}, defaults) >= 0;
    return found;
  };
}

std::int64_t stream_through(const Inputs& in, const Options& options) {
  Stream stream(options, {.ordered = true});
  std::int64_t taken = 0;
  for (std::size_t at = 0; at < in.left_pieces.size(); ++at) {
    stream.push_left(in.left_pieces[at]);
    stream.push_right(in.right_pieces[at]);
    taken += cells(stream.take());
  }
  stream.finish();
  return taken + cells(stream.take());
}

}  // namespace

Call in_cpp(std::string_view verb, const Inputs& in) {
  std::map<std::string_view, std::vector<std::string>> lists;
  for (const auto& [name, value] : in.settings)
    if (name != nullptr) lists[name].emplace_back(value);
  Options options;
  Window extent;
  for (const auto& [name, values] : lists) {
    verb == "window" ? set_window_option(extent, options, name, values)
                     : set_option(options, name, values);
  }

  if (verb == "match")
    return [&in, options] { return match(keys_of(in.left), keys_of(in.right), options).end()[-1]; };
  if (verb == "join") return [&in, options] { return cells(join(in.left, in.right, options)); };
  if (verb == "tables") {
    std::vector<Right> rights(2, {.table = in.right, .options = options});
    rights[1].options.prefix = "other_";
    return [&in, rights] { return cells(join(in.left, rights)); };
  }
  if (verb == "index") return [&in, options] { return Index(in.right, options).rows(); };
  if (verb == "index_join") {
    return [&in, index = Index(in.right, options), one = Options{.threads = 1}] {
      return cells(join(in.left, index, one));
    };
  }
  if (verb == "find") return look_ups(in, options);
  if (verb == "audit")
    return [&in, options] { return audit(in.left, in.right, options).count("matched"); };
  if (verb == "window")
    return [&in, extent, options] { return cells(window(in.left, in.right, extent, options)); };
  if (verb == "merger") {
    return [&in, options] {
      return cells(AsofMerger({.on = "t"}).merge(in.left["t"], {in.right}, options));
    };
  }
  if (verb == "stream") return [&in, options] { return stream_through(in, options); };
  if (verb == "checkpoint") {
    const auto stream = std::make_shared<Stream>(options);
    stream->push_left(in.left);
    stream->push_right(in.right);
    return [stream] { return Stream::restore(stream->save()).stats().rights[0].held; };
  }
  if (verb == "carry") {
    return [&in, options, last = in.right["t"].at<Time>(in.right.rows() - 1).value_or(Time())] {
      return std::ssize(carry(in.right, {.first = last}, options));
    };
  }
  return {};
}

}  // namespace asofx::bench
