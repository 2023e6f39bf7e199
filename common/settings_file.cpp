// Flags from the service's file. Its syntax is that of Java's properties, with the habits of other config
// files.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <topicconf/properties.h>
#include <topicconf/text.h>

#include "base/text.h"
#include "common/flags.h"

namespace topicconf::common {
namespace {

/// Blanks the headings and the comments that Java does not know, and keeps a comment from going on in the
/// next line.
std::string to_properties(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    const bool has_comment = std::ranges::any_of(std::array{" #", " ;", "\t#", "\t;"}, [&](const char* mark) {
      return line.find(mark) != std::string_view::npos;
    });
    if (!line.starts_with(';') && !line.starts_with('[')) plain += line;
    plain += has_comment ? " \n" : "\n";
  }
  return plain;
}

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
  return text.starts_with('$') || text.starts_with("~/") ||
         std::ranges::any_of(std::array{"{{", "{%", "${", "<%", "<no value>"},
                             [&](const char* mark) { return text.find(mark) != std::string_view::npos; });
}

/// `state_dir` and `--state-dir` both stand for that flag.
std::string to_flag_name(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key.starts_with("--") ? to_lower(key) : "--" + to_lower(key);
}

}  // namespace

Result<void> Flags::fill_from(const std::filesystem::path& file, Unknown unknown) {
  const Result<std::string> whole = read_text_file(file);
  const Result<std::vector<Property>> properties =
      whole ? parse_properties(to_properties(*whole), file.string()) : whole.error();
  if (!properties) return properties.error();
  for (const Property& property : *properties) {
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
                   "render the file first, or write the value out")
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
    if (text->empty() && name != "--id") continue;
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
