// What the subcommands share: how they are called, and how they print.
#pragma once

#include <string_view>

#include <topicconf/problem.h>
#include <topicconf/result.h>

#include "api/programs/command_json.h"
#include "cli/invocation.h"
#include "cli/output/streams.h"
#include "common/flags.h"

namespace topicconf::cli {

using common::Arguments;
using common::Flags;
using Action = TopicOutcome::Action;

Result<Exit> run_init(Arguments arguments);
Result<Exit> run_get(Arguments arguments);
Result<Exit> run_watch(Arguments arguments);
Result<Exit> run_topics(Arguments arguments);
Result<Exit> run_configs(Arguments arguments);
Result<Exit> run_status(Arguments arguments);
Result<Exit> run_cluster(Arguments arguments);
Result<Exit> run_history(Arguments arguments);
Result<Exit> run_rollback(Arguments arguments);
Result<Exit> run_restore(Arguments arguments);
Result<Exit> run_trash(Arguments arguments);
Result<Exit> run_accept(Arguments arguments);
Result<Exit> run_usage(Arguments arguments);
Result<Exit> run_reverts(Arguments arguments);
Result<Exit> run_policy(Arguments arguments);
Result<Exit> run_lint(Arguments arguments);
Result<Exit> run_size(Arguments arguments);
Result<Exit> run_splits(Arguments arguments);
Result<Exit> run_plan(Arguments arguments);
Result<Exit> run_apply(Arguments arguments);
Result<Exit> run_export(Arguments arguments);
Result<Exit> run_import_legacy(Arguments arguments);
Result<Exit> run_doctor(Arguments arguments);

void report_error(const Error& error);
void print_json(const api::Json& json);
/// `1 topic`, `2 topics`
std::string counted(std::size_t count, std::string_view noun);

Error no_such_topic(const std::string& name);

/// Says that built-in defaults stood in for the broker's.
void note_assumed_defaults();
/// For what is read from an agent: warns if its ZooKeeper is no longer the truth.
void warn_of_migration(const RemoteAgent& agent);
/// Prints a problem on stderr, under its level.
void report_problem(const Problem& problem);

}  // namespace topicconf::cli
