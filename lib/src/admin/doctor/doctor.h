// Examining a tree, and mending it.
#pragma once

#include <topicconf/apply.h>
#include <topicconf/doctor.h>

#include "admin/survey.h"

namespace topicconf::admin::doctor {

using Level = Diagnosis::Level;
using Diagnoses = std::vector<Diagnosis>;

async::Task<Result<Examination>> examine(const Context& context, const ExamineOptions& options);

/// Of one child of /config/topics. Nothing here touches ZooKeeper.
Diagnoses examine_config(const Context& context, std::span<const BrokerInfo> brokers,
                         const std::shared_ptr<const model::Defaults>& defaults, const std::string& topic,
                         const zk::Reply& config);
/// The same, for what Kafka 4 will make of it.
Diagnoses examine_for_kraft(const Context& context, const std::string& topic, const zk::Reply& config);

/// The overrides that a damaged payload can only have meant; nothing if there is any doubt.
std::optional<Settings> meant_config(const model::Catalogue& catalogue, std::string_view data);

async::Task<Result<void>> repair(const Context& context, const Repairs& repairs, const WriteOptions& options,
                                 const Progress& progress);
async::Task<Result<void>> restore(const Context& context, const Repairs& repairs, bool dry_run);
async::Task<Result<WriteReport>> reannounce(const Context& context, const std::vector<std::string>& topics,
                                            std::size_t per_second, const WriteOptions& options,
                                            const Progress& progress);

}  // namespace topicconf::admin::doctor
