// The command's two streams. Results go to stdout, and all else to stderr. Each call but `print_lines` adds a
// newline.
#pragma once

#include <string>
#include <string_view>

namespace topicconf::cli {

void print(std::string_view line);
/// For a file's text, or JSON, which --quiet never holds back.
void print_lines(std::string_view text);
/// `text` for `print`, in red on a terminal.
std::string danger(std::string_view text);

void note(std::string_view text);
void note_once(const std::string& text);
void warn(std::string_view text);
void warn_once(const std::string& text);
/// `label: text`; `shout` is in red on a terminal.
void aside(std::string_view label, std::string_view text);
void shout(std::string_view label, std::string_view text);

/// From now on, no note is shown.
void be_quiet();
/// For a write: if it is to be quiet, its results are kept from stdout too.
void hold_results();
/// Whether they are, so that any warning among them must be said apart.
bool holds_results();
/// Before a question, which must not be about a plan that nobody has seen; and if something is amiss.
void show_held_results();

}  // namespace topicconf::cli
