// Showing what a write does to one topic, and what the policy makes of it.
#pragma once

#include <string>
#include <vector>

#include <topicconf/write.h>

#include "cli/command.h"

namespace topicconf::cli {

/// The `-` and `+` lines of its overrides.
void print_config_diff(const TopicOutcome& outcome);
/// For a dry run: those, under a heading, and the new partitions.
void print_diff(const TopicOutcome& outcome);

/// Gives the command that restores a topic's old overrides. That is empty if there is nothing to undo, if
/// there is no way to type it, or if it would cut a protected topic.
api::Undo undo_for(const Invocation& call);

/// For a write's one line: the command that undoes all of it, and what that cannot do. It may be empty.
std::string say_how_to_undo(const Invocation& call, const std::vector<TopicOutcome>& outcomes);

std::string say_finding(Problem finding);
/// On standard output, where findings are the result.
void print_finding(const Problem& finding);

}  // namespace topicconf::cli
