#pragma once

// The ends of the help pages.

namespace asofx::cli {

inline constexpr const char* kJoinExamples = R"(Examples:
  The quote in force at each trade, as CSV on standard output:
    asofx join trades.csv quotes.csv --on time --by symbol

  The last hour's weather at each departure, as Parquet:
    asofx join flights.parquet weather.csv --left-on dep --right-on time_hour \
        --by origin --tolerance 1h --null-keys skip -o out.parquet

  The nearest reading and its age, from a spreadsheet with local times:
    asofx join events.parquet readings.csv --on time --direction nearest \
        --add age --time-format '%d/%m/%Y %H:%M' --timezone Europe/Paris

  A year of files in time order, in little memory:
    asofx join trades/ 'quotes/2024-*.parquet' --on time --by symbol -o out.parquet

  Two files at once; flags before the first --with hold for both:
    asofx join trades.csv --on time --by symbol \
        --with quotes.csv --offset -1s,5s --with news.csv --prefix news_)";

inline constexpr const char* kWindowExamples = R"(Examples:
  The mean and number of the readings in the three hours up to each event:
    asofx window events.csv readings.csv --on time --before 3h --agg temp:mean,temp:count

  The volume-weighted price from a minute before each order to a minute after:
    asofx window orders.parquet trades.parquet --on time --by symbol \
        --before 1min --after 1min --agg 'price:weighted_mean(size)' -o out.parquet)";

inline constexpr const char* kAuditExamples = R"(Examples:
  A page that shows which symbols and hours lack a fresh quote:
    asofx audit trades.csv quotes.csv --on time --by symbol --tolerance 1s \
        --every 1h -o audit.html)";

inline constexpr const char* kExplainExamples = R"(Examples:
  Why the first trade got its quote, or none:
    asofx explain trades.csv quotes.csv --on time --by symbol --row 0)";

}  // namespace asofx::cli
