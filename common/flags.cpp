#include "common/flags.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <topicconf/text.h>
#include <topicconf/units.h>
#include <topicconf/version.h>

#include "base/spelling.h"
#include "base/text.h"
#include "common/connection.h"

namespace topicconf::common {
namespace {

Error bad_value(const std::string& text, std::string_view wanted) {
  return {ErrorCode::kInvalidArgument, fmt::format("'{}' is not valid", printable(text)),
          fmt::format("use {}", wanted)};
}

template <class T>
Result<void> read_number(const std::string& text, T& target, std::string_view wanted) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), target);
  if (error != std::errc() || end != text.data() + text.size()) return bad_value(text, wanted);
  return {};
}

}  // namespace

Flags::Flags(std::string program, std::string summary, std::string examples)
    : program_(std::move(program)), summary_(std::move(summary)), examples_(std::move(examples)) {}

void Flags::value(std::string names, std::string placeholder, Setter set, std::string help) {
  flags_.push_back({std::move(names), std::move(placeholder), std::move(set), std::move(help), section_});
}

void Flags::toggle(std::string names, bool& target, std::string help) {
  const auto set = [&target](const std::string& text) -> Result<void> {
    const auto is_among = [word = to_lower(text)](std::array<std::string_view, 4> words) {
      return std::ranges::count(words, word) > 0;
    };
    target = is_among({"true", "yes", "on", "1"});
    if (!target && !is_among({"false", "no", "off", "0"})) return bad_value(text, "true or false");
    return {};
  };
  value(std::move(names), "", set, std::move(help));
}

void Flags::text(std::string names, std::string placeholder, std::string& target, std::string help) {
  const auto set = [&target](const std::string& text) {
    target = text;
    return Result<void>();
  };
  value(std::move(names), std::move(placeholder), set, std::move(help));
}

void Flags::texts(std::string names, std::string placeholder, std::vector<std::string>& target,
                  std::string help) {
  const auto add = [&target](const std::string& text) {
    target.push_back(text);
    return Result<void>();
  };
  value(std::move(names), std::move(placeholder), add, std::move(help));
  flags_.back().repeats = true;
}

void Flags::number(std::string names, std::optional<std::int32_t>& target, std::string help) {
  const auto set = [&target](const std::string& text) {
    return read_number(text, target.emplace(), "a whole number that fits 32 bits");
  };
  value(std::move(names), "N", set, std::move(help));
}

void Flags::number(std::string names, std::optional<std::int64_t>& target, std::string help) {
  const auto set = [&target](const std::string& text) {
    return read_number(text, target.emplace(), "a whole number that fits 64 bits, in plain digits");
  };
  value(std::move(names), "N", set, std::move(help));
}

void Flags::real(std::string names, double& target, std::string help) {
  const auto set = [&target](const std::string& text) {
    return read_number(text, target, "a number such as 1.5");
  };
  value(std::move(names), "X", set, std::move(help));
}

void Flags::size(std::string names, std::optional<std::int64_t>& target, std::string help) {
  parsed(std::move(names), "SIZE", target, parse_size, std::move(help));
}

void Flags::duration(std::string names, std::chrono::milliseconds& target, const std::string& help) {
  parsed(std::move(names), "TIME", target, parse_duration,
         target.count() == 0 ? help : fmt::format("{} (default {})", help, format_duration(target)));
}

void Flags::choice(std::string names, const std::vector<std::string>& choices, std::string& target,
                   std::string help) {
  const auto set = [&target, choices](const std::string& text) -> Result<void> {
    if (std::ranges::find(choices, text) == choices.end())
      return bad_value(text, fmt::to_string(fmt::join(choices, " or ")));
    target = text;
    return {};
  };
  value(std::move(names), fmt::to_string(fmt::join(choices, "|")), set, std::move(help));
}

void Flags::refuse(std::string names, bool takes_value, const std::string& remedy) {
  const auto refusal = [remedy](const std::string& /*text*/) -> Result<void> {
    return Error(ErrorCode::kInvalidArgument, "this flag is not supported", remedy);
  };
  value(std::move(names), takes_value ? "VALUE" : "", refusal, "");
}

/// CLI11 takes whatever follows as a flag's value, so `--reason= --dry-run` would write. Returns the
/// arguments last first, as CLI11 wants them.
Result<std::vector<std::string>> Flags::untangle(Arguments arguments) const {
  const auto takes_value = [this](std::string_view name) {
    return name.starts_with('-') && std::ranges::any_of(flags_, [&](const Flag& flag) {
             return !flag.placeholder.empty() &&
                    (flag.name() == name || flag.names.ends_with("," + std::string(name)));
           });
  };
  const auto is_flag = [this](const std::string& name) {
    return name == "--help" || name == "--version" || std::ranges::any_of(flags_, [&](const Flag& flag) {
             return ("," + flag.names + ",").find("," + name + ",") != std::string::npos;
           });
  };
  std::vector<std::string> words;
  for (std::string word : arguments) {
    // Kafka's scripts take a long flag with one dash too.
    const bool is_value =
        (!words.empty() && takes_value(words.back())) || std::ranges::count(words, "--") > 0;
    if (!is_value && word.starts_with('-') && is_flag("-" + word.substr(0, word.find('='))))
      word.insert(0, "-");
    if (word.starts_with("--") && !words.empty() && takes_value(words.back())) {
      return Error(ErrorCode::kInvalidArgument,
                   fmt::format("{} needs a value, but {} follows it", words.back(), printable(word)),
                   fmt::format("if that is the value, write {}={}", words.back(), printable(word)));
    }
    if (word.starts_with("--") && word.ends_with('=') && takes_value(word.substr(0, word.size() - 1))) {
      words.insert(words.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      words.emplace_back(word);
    }
  }
  std::ranges::reverse(words);
  return words;
}

Result<bool> Flags::parse(Arguments arguments) {
  if (!arguments.empty() && std::string_view(arguments.front()) == kComplete) {
    complete(arguments.subspan(1));
    return false;
  }
  constexpr std::size_t kHelpColumn = 32;
  CLI::App app(summary_, program_);
  app.footer("Examples:\n" + examples_)->allow_extras();
  app.get_formatter()->column_width(kHelpColumn);
  app.set_version_flag("--version", "topicconf " + std::string(kLibraryVersion), "Print the version and exit")
      ->group("");
  app.get_help_ptr()->group("");
  std::vector<const CLI::Option*> options;
  for (const Flag& flag : flags_) {
    CLI::Option* option = flag.placeholder.empty() ? app.add_flag(flag.names) : app.add_option(flag.names);
    option->description(flag.help);
    if (!flag.placeholder.empty() && flag.names.starts_with("--"))
      option->option_text(flag.placeholder)->take_all();
    if (flag.repeats && !flag.names.starts_with("--"))
      option->expected(1, -1)->allow_extra_args()->take_all();
    option->group(flag.help.empty() ? "" : flag.section);
    options.push_back(option);
  }

  Result<std::vector<std::string>> words = untangle(arguments);
  if (!words) return words.error();
  try {
    app.parse(std::move(*words));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    return misuse(printable(error.what()));
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") return unexpected(extra);
  }

  for (std::size_t i = 0; i < flags_.size(); ++i) {
    if (const Result<void> taken = take(flags_[i], options[i]->results()); !taken) return taken.error();
  }
  return true;
}

Result<void> Flags::take(Flag& flag, const std::vector<std::string>& values) const {
  if (values.size() > 1 && !flag.repeats && !flag.placeholder.empty())
    return misuse(flag.name() + " may be given only once");
  for (const std::string& text : values) {
    flag.given = true;
    // CLI11 gives a bare toggle an empty value, or "{}".
    const bool bare = flag.placeholder.empty() && (text.empty() || text == "{}");
    if (const Result<void> set = flag.set(bare ? "true" : text); !set) return set.error().at(flag.name());
  }
  return {};
}

std::string Flags::variable_for(std::string_view name) {
  std::string variable = "TOPICCONF_";
  for (const char letter : name.substr(2))
    variable += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return variable;
}

Result<void> Flags::fill_from_environment(const std::function<bool(const std::string& name)>& wanted) {
  for (Flag& flag : flags_) {
    if (flag.given || !wanted(flag.name())) continue;
    const std::string variable = variable_for(flag.name());
    const std::string text(trim(environment(variable.c_str())));
    if (text.empty()) continue;
    flag.from_environment = true;
    if (const Result<void> set = flag.set(text); !set) return set.error().at(variable);
  }
  return {};
}

std::vector<std::string> Flags::unknown_variables() const {
  std::vector<std::string> unknown;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = split(*entry, '=').front();
    if (name.starts_with(variable_for("--")) &&
        std::ranges::none_of(flags_, [&](const Flag& flag) { return variable_for(flag.name()) == name; }))
      unknown.emplace_back(name);
  }
  return unknown;
}

bool Flags::has(std::string_view name) const { return std::ranges::count(flags_, name, &Flag::name) > 0; }

bool Flags::given(std::string_view name) const {
  return std::ranges::any_of(flags_, [&](const Flag& flag) { return flag.given && flag.name() == name; });
}

Error Flags::misuse(std::string cause) const {
  return {ErrorCode::kInvalidArgument, std::move(cause), fmt::format("see `{} --help`", program_)};
}

std::optional<std::string> Flags::find_meant(const std::string& typed) const {
  std::vector<std::string_view> names;
  for (const Flag& flag : flags_) {
    if (flag.help.empty() || !flag.names.starts_with("--")) continue;
    if (typed.size() > 3 && flag.names.starts_with(typed)) return flag.name();
    names.push_back(split(flag.names, ',').front().substr(2));
  }
  const std::optional<std::string_view> closest = find_closest(std::string_view(typed).substr(2), names);
  return closest ? std::optional(fmt::format("--{}", *closest)) : std::nullopt;
}

Error Flags::unexpected(const std::string& argument) const {
  std::string cause =
      fmt::format("unexpected {} '{}'", argument.starts_with('-') ? "flag" : "argument", printable(argument));
  const std::optional<std::string> meant =
      argument.starts_with("--") ? find_meant(argument.substr(0, argument.find('='))) : std::nullopt;
  if (!meant) return misuse(std::move(cause));
  return {ErrorCode::kInvalidArgument, std::move(cause), fmt::format("did you mean {}?", *meant)};
}

}  // namespace topicconf::common
