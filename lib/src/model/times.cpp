// Times as people and JSON write them.
#include <algorithm>
#include <array>
#include <ctime>

#include <fmt/chrono.h>
#include <re2/re2.h>

#include <topicconf/report.h>
#include <topicconf/units.h>

#include "base/text.h"

namespace topicconf {

Result<std::chrono::system_clock::time_point> parse_time(std::string_view text) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  static const RE2 kForm(
      R"((\d{4})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?(?:Z|([+-])([01]\d):?([0-5]\d)))?)");
  std::array<std::string, 10> parts;
  auto& [y, m, d, hour, minute, second, fraction, sign, zone_hour, zone_minute] = parts;
  if (RE2::FullMatch({text.data(), text.size()}, kForm, &y, &m, &d, &hour, &minute, &second, &fraction, &sign,
                     &zone_hour, &zone_minute)) {
    const auto number = [](const std::string& digits) { return to_integer<int>(digits).value_or(0); };
    const year_month_day date = year(number(y)) / number(m) / number(d);
    const minutes zone = (hours(number(zone_hour)) + minutes(number(zone_minute))) * (sign == "-" ? -1 : 1);
    if (date.ok() && date.year() >= year(1900) && date.year() <= year(2260)) {
      return system_clock::time_point(sys_days(date) + hours(number(hour)) + minutes(number(minute)) +
                                      seconds(number(second)) +
                                      milliseconds(number((fraction + "000").substr(0, 3))) - zone);
    }
  }
  if (const Result<milliseconds> ago = parse_duration(text))
    return system_clock::now() - std::min<milliseconds>(*ago, years(50));
  return Error(ErrorCode::kInvalidArgument, quote(text) + " is not a time",
               "give one back from now, such as 2h; a date in UTC, such as 2026-03-01; or one with its zone, "
               "such as 2026-03-01T14:30:00Z");
}

std::string format_time(std::chrono::system_clock::time_point time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(second)),
                     (time - second) / std::chrono::milliseconds(1));
}

}  // namespace topicconf
