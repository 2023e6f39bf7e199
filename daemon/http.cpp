#include "daemon/http.h"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <fmt/core.h>

#include "api/json.h"
#include "base/text.h"

namespace topicconf::daemon {
namespace {

std::string_view field(const Fields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string_view() : found->second;
}

}  // namespace

bool Request::set_target(std::string_view target) {
  namespace urls = boost::urls;
  // Browsers and curl leave some characters as they are that a URL may not hold, even a bare percent sign.
  constexpr auto kKept = urls::pchars + urls::grammar::lut_chars("/?");
  std::string escaped;
  for (const std::string_view part : split(target, '%')) escaped += urls::encode(part, kKept) + "%";
  escaped.pop_back();
  if (!urls::make_pct_string_view(escaped)) escaped = urls::encode(target, kKept);
  const auto url = urls::parse_origin_form(escaped);
  if (!url) return false;
  path = url->path();
  for (const auto& parameter : url->encoded_params())
    query.insert_or_assign(parameter.key.decode(), parameter.value.decode());
  return true;
}

std::string_view Request::header(std::string_view name) const { return field(headers, name); }

std::string_view Request::parameter(std::string_view name) const { return field(query, name); }

Result<std::uint64_t> Request::number(std::string_view name, std::uint64_t least, std::uint64_t most,
                                      std::uint64_t absent) const {
  const std::string_view text = parameter(name);
  if (text.empty()) return absent;
  const std::optional<std::uint64_t> value = to_integer<std::uint64_t>(text);
  if (value && *value >= least && *value <= most) return *value;
  return Error(ErrorCode::kInvalidArgument, fmt::format("{} is not valid", name),
               fmt::format("use a number from {} to {}", least, most));
}

Response json_response(const json::Object& json) { return {.body = api::to_line(json) + "\n"}; }

Response error_response(unsigned status, std::string_view message) {
  return {.status = status, .body = api::to_line(api::Json{{"error", message}}) + "\n"};
}

}  // namespace topicconf::daemon
