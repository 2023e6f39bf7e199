#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <map>

#include <fmt/core.h>

#include <topicconf/version.h>

#include "base/spelling.h"
#include "base/text.h"
#include "cli/command.h"

namespace topicconf::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  Result<Exit> (*run)(Arguments);
  std::string_view heading{};  ///< For the help, if it begins a group.
};

constexpr std::array kCommands = {
    Command{"status", "Show the agents, and how far each lags", run_status, "See how things stand"},
    Command{"doctor", "Find what will hurt, and repair what has one right answer", run_doctor},
    Command{"get", "Show a topic's effective values, and where each comes from", run_get},
    Command{"usage", "Show the largest topics, and the retention that frees a given size", run_usage},
    Command{"history", "Show the changes that an agent, or every agent, has seen", run_history},
    Command{"watch", "Follow changes as they happen", run_watch},
    Command{"cluster", "Show the brokers' version and defaults, or state the version", run_cluster},
    Command{"topics", "Create, alter, list, describe and delete topics, like kafka-topics.sh", run_topics,
            "Change topics"},
    Command{"configs", "Alter and describe topics' overrides, like kafka-configs.sh", run_configs},
    Command{"reverts", "List, cancel or hasten the reverts of temporary changes", run_reverts},
    Command{"init", "Create the tree on an empty ensemble", run_init},
    Command{"rollback", "Undo a change to a topic's overrides, and bring back what it deleted", run_rollback,
            "Undo an accident"},
    Command{"restore", "Bring back deleted topics, their configs and their records", run_restore},
    Command{"trash", "Show or free the deleted records that the guards hold", run_trash},
    Command{"accept", "Let a cut or a deletion by another tool stand, and end its alert", run_accept},
    Command{"plan", "Show how topic files differ from the cluster", run_plan,
            "Keep topics and rules as files"},
    Command{"apply", "Create and alter topics to match files", run_apply},
    Command{"export", "Write the cluster's topics, or an agent's cache, as such a file", run_export},
    Command{"lint", "Judge the topics, or files of them, by the policy", run_lint},
    Command{"policy", "Store, show or remove the rules that every write is checked against", run_policy},
    Command{"import-legacy", "Convert the per-topic maps of Kafka 0.7 and 0.8.0", run_import_legacy},
    Command{"size", "Work out a topic's data, partitions and recovery time", run_size, "Work out sizes"},
    Command{"splits", "Deal partitions to the splits of a parallel reader", run_splits},
};

void print_usage() {
  print("Per-topic broker configuration in ZooKeeper.\nUsage: topicconf COMMAND [FLAGS]");
  for (const Command& command : kCommands) {
    if (!command.heading.empty()) print(fmt::format("\n{}:", command.heading));
    print(fmt::format("  {:<14} {}", command.name, command.summary));
  }
  print(
      "\nExamples:\n  topicconf help configs\n  topicconf get orders retention.ms --zookeeper "
      "localhost:2181");
}

Error no_such_command(std::string_view name) {
  if (name.empty() || name.starts_with('-'))
    return {ErrorCode::kInvalidArgument, "a command must come first, and flags after it",
            "see `topicconf --help`"};
  // Other tools' words for what is a flag here, or has another name.
  const std::map<std::string_view, std::string_view> others = {{"alter", "configs --alter"},
                                                               {"set", "configs --alter"},
                                                               {"create", "topics --create"},
                                                               {"delete", "topics --delete"},
                                                               {"describe", "topics --describe"},
                                                               {"list", "topics --list"},
                                                               {"undo", "rollback"},
                                                               {"diff", "plan"},
                                                               {"version", "--version"}};
  std::vector<std::string_view> names(kCommands.size());
  std::ranges::transform(kCommands, names.begin(), &Command::name);
  const std::optional<std::string_view> meant =
      others.contains(name) ? others.at(name) : find_closest(to_lower(name), names);
  return {ErrorCode::kInvalidArgument, fmt::format("there is no command {}", quote(name)),
          meant ? fmt::format("did you mean `topicconf {}`?", *meant) : "see `topicconf --help`"};
}

Result<Exit> run_command(std::string_view name, Arguments arguments) {
  const auto* command = std::ranges::find(kCommands, name, &Command::name);
  return command == kCommands.end() ? no_such_command(name) : command->run(arguments);
}

/// `words` are those after the program's name, up to the one that is half typed.
Result<Exit> complete(Arguments words) {
  if (words.size() > 1 && std::string_view(words.front()) != "help") {
    std::vector<const char*> rest(words.begin(), words.end());
    rest.front() = Flags::kComplete;
    return run_command(words.front(), rest);
  }
  for (const Command& command : kCommands) {
    if (words.empty() || command.name.starts_with(words.back())) print(command.name);
  }
  return Exit::kDone;
}

Result<Exit> dispatch(Arguments arguments) {
  const std::string_view name = arguments.empty() ? "" : arguments.front();
  const Arguments rest = arguments.subspan(arguments.empty() ? 0 : 1);
  if (name == Flags::kComplete) return complete(rest);
  if (name == "--version") {
    print(fmt::format("topicconf {}", kLibraryVersion));
    return Exit::kDone;
  }
  const auto asks_for_help = [](std::string_view word) {
    return word == "--help" || word == "-h" || word == "help";
  };
  if (!asks_for_help(name)) return run_command(name, rest);
  if (!rest.empty() && !asks_for_help(rest.front())) return run_command(rest.front(), std::array{"--help"});
  print_usage();
  return Exit::kDone;
}

Exit run(Arguments arguments) {
  Result<Exit> result = dispatch(arguments);
  if (!result || *result != Exit::kDone) show_held_results();
  if (result && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
    result = Error(ErrorCode::kInternal,
                   "the command ran, but its result could not be written to standard output");
  }
  if (result) return *result;
  report_error(result.error());
  return Exit::kFailed;
}

}  // namespace
}  // namespace topicconf::cli

int main(int argc, char** argv) {
  try {
    return static_cast<int>(topicconf::cli::run({argv + 1, argv + argc}));
  } catch (const std::exception& failure) {
    std::ignore = std::fprintf(stderr, "error: %s\n", failure.what());
    return 1;
  }
}
