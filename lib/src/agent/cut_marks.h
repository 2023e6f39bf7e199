// Marks the entries of the history that keep less, with the effective values and the bytes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <topicconf/history.h>
#include <topicconf/usage.h>

#include "cache/table.h"
#include "store/history_entries.h"

namespace topicconf::agent {

/// Whether the step deletes the topic or keeps less, so that its logs are worth measuring.
bool is_loss(const store::TopicStep& step);
/// Sets `keeps_less` and `cut`. `logs` are this broker's as the change came, or null.
void mark_topic_entry(HistoryEntry& entry, const std::shared_ptr<const model::Defaults>& defaults,
                      const BrokerUsage* logs);

/// A change of one layer of defaults, by topic key.
struct DefaultsStep {
  const Settings& before;
  const Settings& after;
  const Settings& below;                     ///< What the lower layers set.
  const std::vector<std::string>& shadowed;  ///< The keys that higher ones do.
};
/// The topics that it makes keep less.
std::vector<std::string> find_cut_topics(const DefaultsStep& step, const cache::Table& table);
void mark_defaults_entry(HistoryEntry& entry, const DefaultsStep& step, const cache::Table& table,
                         const BrokerUsage* logs);

/// Whether a topic with these overrides keeps less than it would with the values of `earlier`.
bool keeps_less_than(const Settings& earlier, const Settings& overrides,
                     const std::shared_ptr<const model::Defaults>& defaults);

}  // namespace topicconf::agent
