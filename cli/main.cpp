#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>

#include <fmt/core.h>

#include <topicconf/version.h>

#include "cli/command.h"

namespace topicconf::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  Result<Exit> (*run)(Arguments);
};

constexpr std::array kCommands = {
    Command{"init", "Create the tree on an empty ensemble", run_init},
    Command{"get", "Show a topic's effective values, and where each comes from", run_get},
    Command{"watch", "Follow changes as they happen", run_watch},
    Command{"topics", "Create, alter, list, describe and delete topics, like kafka-topics.sh", run_topics},
    Command{"configs", "Alter and describe topics' overrides, like kafka-configs.sh", run_configs},
    Command{"status", "Show the agents, and how far each lags", run_status},
    Command{"cluster", "Show the brokers' version and defaults, or state the version", run_cluster},
    Command{"history", "Show the changes that an agent, or every agent, has seen", run_history},
    Command{"rollback", "Undo a change to a topic's overrides, and bring back what it deleted", run_rollback},
    Command{"restore", "Bring back deleted topics, their configs and their records", run_restore},
    Command{"trash", "Show or free the deleted records that the guards hold", run_trash},
    Command{"accept", "Let a cut or a deletion by another tool stand, and end its alert", run_accept},
    Command{"usage", "Show the largest topics, and the retention that frees a given size", run_usage},
    Command{"reverts", "List, cancel or hasten the reverts of temporary changes", run_reverts},
    Command{"policy", "Store, show or remove the rules that every write is checked against", run_policy},
    Command{"lint", "Judge every topic by those rules", run_lint},
    Command{"size", "Work out a topic's data, partitions and recovery time", run_size},
    Command{"splits", "Deal partitions to the splits of a parallel reader", run_splits},
    Command{"plan", "Show how topic files differ from the cluster", run_plan},
    Command{"apply", "Create and alter topics to match files", run_apply},
    Command{"export", "Write the cluster's topics, or an agent's cache, as such a file", run_export},
    Command{"import-legacy", "Convert the per-topic maps of Kafka 0.7 and 0.8.0", run_import_legacy},
    Command{"doctor", "Find what will hurt, and repair what has one right answer", run_doctor},
};

void print_usage() {
  print("Per-topic broker configuration in ZooKeeper.\nUsage: topicconf COMMAND [FLAGS]\n\nCommands:");
  for (const Command& command : kCommands) print(fmt::format("  {:<14} {}", command.name, command.summary));
  print(
      "\nExamples:\n  topicconf get --help\n  topicconf get orders retention.ms --zookeeper localhost:2181");
}

Result<Exit> dispatch(Arguments arguments) {
  const std::string_view name = arguments.empty() ? "" : arguments.front();
  const auto* command = std::ranges::find(kCommands, name, &Command::name);
  if (command != kCommands.end()) return command->run(arguments.subspan(1));
  if (name == "--version") {
    print(fmt::format("topicconf {}", kLibraryVersion));
  } else if (name == "--help" || name == "-h" || name == "help") {
    print_usage();
  } else {
    return Error(ErrorCode::kInvalidArgument,
                 name.empty() || name.starts_with('-') ? "a command must come first, and flags after it"
                                                       : fmt::format("there is no command '{}'", name),
                 "see `topicconf --help`");
  }
  return Exit::kDone;
}

Exit run(Arguments arguments) {
  Result<Exit> result = dispatch(arguments);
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
