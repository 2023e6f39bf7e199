// Command-line flags for both programs. CLI11 is slow to compile, so only flags.cpp sees it.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <topicconf/result.h>

namespace topicconf::common {

using Arguments = std::span<const char* const>;

/// Each declaration binds a flag to a variable, which must outlive `parse`. A name that does not begin with
/// `--` is a positional argument; `--new,--old` gives a flag two names. Empty help hides a flag.
class Flags {
 public:
  using Setter = std::function<Result<void>(const std::string&)>;

  Flags(std::string program, std::string summary, std::string examples);

  /// The heading in the help of the flags that are declared from now on.
  void section(std::string heading) { section_ = std::move(heading); }
  static constexpr const char* kConnection = "Connection";

  void toggle(std::string names, bool& target, std::string help);
  void value(std::string names, std::string placeholder, Setter set, std::string help);
  /// `read` makes a Result of the text.
  template <class Target, class Read>
  void parsed(std::string names, std::string placeholder, Target& target, Read read, std::string help) {
    const auto set = [&target, read](const std::string& text) -> Result<void> {
      const auto result = read(text);
      if (!result) return result.error();
      target = *result;
      return {};
    };
    value(std::move(names), std::move(placeholder), set, std::move(help));
  }
  void text(std::string names, std::string placeholder, std::string& target, std::string help);
  /// May be repeated.
  void texts(std::string names, std::string placeholder, std::vector<std::string>& target, std::string help);
  void number(std::string names, std::optional<std::int32_t>& target, std::string help);
  void number(std::string names, std::optional<std::int64_t>& target, std::string help);
  void real(std::string names, double& target, std::string help);
  /// May have a unit.
  void size(std::string names, std::optional<std::int64_t>& target, std::string help);
  /// The help gains the default, which is the target's present value.
  void duration(std::string names, std::chrono::milliseconds& target, const std::string& help);
  void choice(std::string names, const std::vector<std::string>& choices, std::string& target,
              std::string help);
  /// A hidden flag of another tool, which gets an explanation instead of "unknown flag".
  void refuse(std::string names, bool takes_value, const std::string& remedy);

  /// False if the arguments asked for help, the version or completions, which have then been printed.
  Result<bool> parse(Arguments arguments);

  /// A shell puts this first, to learn what may stand in place of the last argument.
  static constexpr const char* kComplete = "--complete";
  /// Gives the values that the flag or positional argument `name` takes. The connection's flags have been
  /// set.
  using Values = std::function<std::vector<std::string>(const std::string& name)>;
  void complete_with(Values values) { values_ = std::move(values); }

  enum class Unknown { kRefuse, kSkip };
  /// After `parse`: sets the flags that were not given from a file of settings, whose keys are their names.
  Result<void> fill_from(const std::filesystem::path& file, Unknown unknown);
  /// If `error` is about a flag that was set from such a file, it gains that line.
  [[nodiscard]] Error locate(const Error& error) const;

  /// `TOPICCONF_STATE_DIR` for `--state-dir`.
  static std::string variable_for(std::string_view name);
  /// After `parse`, and before `fill_from`: sets the `wanted` flags that were not given from their variables.
  /// An empty variable counts as unset.
  Result<void> fill_from_environment(const std::function<bool(const std::string& name)>& wanted);
  /// The variables that are named like ours, and belong to no flag.
  [[nodiscard]] std::vector<std::string> unknown_variables() const;

  [[nodiscard]] bool has(std::string_view name) const;
  /// By its first name. Only the command line counts.
  [[nodiscard]] bool given(std::string_view name) const;
  /// An error about how the program was called, which points to its help.
  [[nodiscard]] Error misuse(std::string cause) const;

 private:
  struct Flag {
    std::string names;
    std::string placeholder;  ///< Empty for a toggle.
    Setter set;
    std::string help;
    std::string section;
    bool repeats = false;
    bool given = false;
    bool from_environment = false;
    std::string line{};  ///< `file:line`, if it was set there.
    std::string text{};  ///< What that line set it to.

    [[nodiscard]] std::string name() const { return names.substr(0, names.find(',')); }
  };

  [[nodiscard]] Result<std::vector<std::string>> untangle(Arguments arguments) const;
  Result<void> take(Flag& flag, const std::vector<std::string>& values) const;
  void complete(Arguments arguments);
  /// Both names have their dashes.
  [[nodiscard]] std::optional<std::string> find_meant(const std::string& typed) const;
  [[nodiscard]] Error unexpected(const std::string& argument) const;

  std::string program_;
  std::string summary_;
  std::string examples_;
  std::string section_ = "Options";
  Values values_;
  std::vector<Flag> flags_;
};

}  // namespace topicconf::common
