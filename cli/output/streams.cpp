#include "cli/output/streams.h"

#include <unistd.h>

#include <cstdio>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include <topicconf/text.h>

#include "common/connection.h"

namespace topicconf::cli {
namespace {

constexpr std::string_view kRed = "1;31";
constexpr std::string_view kYellow = "33";

struct Quiet {
  bool is_on = false;
  bool holds_results = false;
  std::string held;
};

Quiet& quiet() {
  static Quiet state;
  return state;
}

/// A failure to write shows in the stream's error flag, which main checks.
void write_to(std::FILE* stream, std::string_view text) {
  if (stream == stderr)
    std::ignore = std::fflush(stdout);  // Keeps the order when both streams go to one file.
  std::ignore = std::fwrite(text.data(), 1, text.size(), stream);
}

bool is_news(const std::string& text) {
  static std::set<std::string> said;
  return said.insert(text).second;
}

std::string coloured(int descriptor, std::string_view colour, std::string_view text) {
  if (text.empty() || isatty(descriptor) == 0 || !common::environment("NO_COLOR").empty() ||
      common::environment("TERM") == "dumb")
    return std::string(text);
  return fmt::format("\x1B[{}m{}\x1B[0m", colour, text);
}

}  // namespace

void print(std::string_view line) {
  const std::string text = fmt::format("{}\n", line);
  quiet().holds_results ? void(quiet().held += text) : write_to(stdout, text);
}

void print_lines(std::string_view text) { write_to(stdout, text); }

std::string danger(std::string_view text) { return coloured(STDOUT_FILENO, kRed, text); }

void note(std::string_view text) {
  if (!quiet().is_on) write_to(stderr, fmt::format("note: {}\n", printable(text)));
}

void note_once(const std::string& text) {
  if (is_news(text)) note(text);
}

void warn_once(const std::string& text) {
  if (is_news(text)) warn(text);
}

void warn(std::string_view text) { aside("warning", text); }

void aside(std::string_view label, std::string_view text) {
  write_to(stderr, fmt::format("{} {}\n", coloured(STDERR_FILENO, kYellow, fmt::format("{}:", label)),
                               printable(text)));
}

void shout(std::string_view label, std::string_view text) {
  write_to(stderr, coloured(STDERR_FILENO, kRed, fmt::format("{}: {}", label, printable(text))) + "\n");
}

void be_quiet() { quiet().is_on = true; }

void hold_results() { quiet().holds_results = quiet().is_on; }

bool holds_results() { return quiet().holds_results; }

void show_held_results() { write_to(stdout, std::exchange(quiet().held, {})); }

}  // namespace topicconf::cli
