// What a shell offers for a word that is half typed.
#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "base/text.h"
#include "common/flags.h"

namespace topicconf::common {
namespace {

/// Of a list with commas, it completes the last item.
void offer(std::string_view lead, std::string_view typed, const std::vector<std::string>& words) {
  const std::size_t item = typed.rfind(',') + 1;
  for (const std::string& word : words) {
    if (word.starts_with(typed.substr(item))) fmt::print("{}{}{}\n", lead, typed.substr(0, item), word);
  }
}

}  // namespace

void Flags::complete(Arguments arguments) {
  const auto is_flag = [](std::string_view word) { return word.starts_with('-'); };
  const auto taking_value = [this](std::string_view name) {
    return std::ranges::find_if(flags_, [&](const Flag& flag) {
      return !flag.placeholder.empty() && std::ranges::count(split(flag.names, ','), name) > 0;
    });
  };
  auto positional = std::ranges::find_if_not(flags_, is_flag, &Flag::names);
  auto awaited = flags_.end();
  for (const char* const& argument : arguments) {
    const std::string_view word = argument;
    const bool is_last = &argument == &arguments.back();
    std::string_view value = word;
    auto flag = std::exchange(awaited, flags_.end());
    if (flag == flags_.end() && is_flag(word) && word.find('=') == std::string_view::npos) {
      awaited = taking_value(word);
      for (const Flag& known : flags_) {
        if (is_last && !known.help.empty()) offer("", word, {known.name()});
      }
    } else if (flag == flags_.end() && is_flag(word)) {
      flag = taking_value(word.substr(0, word.find('=')));
      value = word.substr(word.find('=') + 1);
    } else if (flag == flags_.end() && positional != flags_.end()) {
      flag = positional;
      positional = std::ranges::find_if_not(positional + 1, flags_.end(), is_flag, &Flag::names);
    }
    if (flag == flags_.end()) continue;
    if (!is_last) {
      if (flag->section == kConnection) flag->given = flag->set(std::string(value)).has_value();
      continue;
    }
    const std::vector<std::string_view> choices = split(flag->placeholder, '|');
    const std::string_view lead = word.substr(0, word.size() - value.size());
    if (choices.size() > 1 && flag->placeholder == to_lower(flag->placeholder)) {
      offer(lead, value, {choices.begin(), choices.end()});
    } else if (values_) {
      offer(lead, value, values_(flag->name()));
    }
  }
}

}  // namespace topicconf::common
