// Flags from the service's file. Its syntax is that of Java's properties, with the habits of other config
// files.
#include <algorithm>

#include <fmt/core.h>

#include <topicconf/properties.h>
#include <topicconf/text.h>

#include "base/text.h"
#include "common/flags.h"

namespace topicconf::common {
namespace {

/// Without its quotes, and without a comment after it.
Result<std::string> to_bare_value(std::string_view text) {
  text = trim(text);
  if (text.starts_with('"') || text.starts_with('\'')) {
    const std::size_t end = text.find(text.front(), 1);
    const std::string_view rest = end == std::string_view::npos ? text : trim(text.substr(end + 1));
    if (rest.empty() || rest.starts_with('#') || rest.starts_with(';'))
      return std::string(text.substr(1, end - 1));
    return Error(ErrorCode::kInvalidArgument, "its quotes do not enclose the whole value",
                 "close them at its end");
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] == '#' || text[i] == ';') && (i == 0 || text[i - 1] == ' ' || text[i - 1] == '\t'))
      text = trim(text.substr(0, i));
  }
  return std::string(text);
}

bool is_template(std::string_view text) {
  return text.starts_with('$') ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{"{{", "{%", "${", "<%"},
             [&](std::string_view mark) { return text.find(mark) != std::string_view::npos; });
}

/// `state_dir` and `--state-dir` both stand for that flag.
std::string to_flag_name(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key.starts_with("--") ? to_lower(key) : "--" + to_lower(key);
}

}  // namespace

Result<void> Flags::fill_from(const std::filesystem::path& file, Unknown unknown) {
  const Result<std::vector<Property>> properties = read_properties(file);
  if (!properties) return properties.error();
  for (const Property& property : *properties) {
    if (property.key.starts_with(';') || (property.key.starts_with('[') && property.key.ends_with(']')))
      continue;
    const std::string line = fmt::format("{}:{}", file.string(), property.line);
    const std::string place = fmt::format("{}: {}", line, printable(property.key));
    const std::string name = to_flag_name(property.key);
    const auto flag = std::ranges::find(flags_, name, &Flag::name);
    const bool is_known = flag != flags_.end() && name != "--config";
    if (is_known ? flag->given || flag->from_environment : unknown == Unknown::kSkip) continue;
    const Result<std::string> text = to_bare_value(property.value);
    if (!text) return text.error().at(place);
    if (is_template(property.key) || is_template(*text))
      return Error(ErrorCode::kInvalidArgument,
                   "this is a template or a variable, and nothing fills those in here",
                   "render the file first")
          .at(place);
    if (!is_known) {
      const std::string meant = find_meant(name).value_or("--config");
      return Error(ErrorCode::kInvalidArgument, "there is no such setting",
                   meant == "--config"
                       ? fmt::format("the settings are the flags in `{} --help`, without their dashes",
                                     program_)
                       : fmt::format("did you mean {}?", meant.substr(2)))
          .at(place);
    }
    // A template leaves a value empty where it has none. Only an empty id has a meaning.
    if (text->empty() && name != "--id" && !flag->placeholder.empty()) continue;
    if (const Result<void> set = flag->set(*text); !set) return set.error().at(place);
    flag->line = line;
    flag->text = *text;
  }
  return {};
}

Error Flags::locate(const Error& error) const {
  const std::string& cause = error.cause();
  for (const Flag& flag : flags_) {
    if (flag.line.empty()) continue;
    if (cause.starts_with(flag.name() + " ") || cause.starts_with(flag.name() + ":"))
      return Error(error.code(), cause.substr(2), error.remedy()).at(flag.line);
  }
  for (const Flag& flag : flags_) {
    if (flag.placeholder == "FILE" && !flag.line.empty() && cause.find(flag.text) != std::string::npos)
      return error.at(fmt::format("{}: {}", flag.line, flag.name().substr(2)));
  }
  return error;
}

}  // namespace topicconf::common
