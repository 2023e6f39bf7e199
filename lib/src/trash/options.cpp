#include "trash/options.h"

#include <topicconf/units.h>

#include "base/text.h"

namespace topicconf::trash {

Result<Options> read_options(const Settings& properties) {
  constexpr std::chrono::days kLongest{365};
  Options options;
  if (const std::string_view text = trimmed_value(properties, "topicconf.trash.keep"); !text.empty()) {
    const Result<std::chrono::milliseconds> keep = parse_duration(text);
    if (!keep || keep->count() < 0 || *keep > kLongest)
      return Error(ErrorCode::kInvalidArgument,
                   "topicconf.trash.keep: " + quote(text) + " is no time of up to 365d",
                   "give one such as 24h, or 0 for no trash");
    options.keep = *keep;
  }
  const std::string_view text = trimmed_value(properties, "topicconf.trash.min.free");
  if (text.empty()) return options;
  const Error bad(ErrorCode::kInvalidArgument,
                  "topicconf.trash.min.free: " + quote(text) + " is no share or size",
                  "give one such as 20% or 500GB");
  if (text.ends_with('%')) {
    options.min_free_percent = to_integer<std::int64_t>(trim(text.substr(0, text.size() - 1))).value_or(0);
    return options.min_free_percent < 1 || options.min_free_percent > 100 ? Result<Options>(bad) : options;
  }
  // A bare 20 is surely no number of bytes.
  options.min_free_bytes = all_digits(text) ? 0 : parse_size(text).value_or(0);
  return options.min_free_bytes <= 0 ? Result<Options>(bad) : options;
}

}  // namespace topicconf::trash
