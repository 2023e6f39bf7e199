// The part of the record keeper that keeps what only a restore needs.
#include <algorithm>

#include "agent/record_keeper.h"
#include "base/text.h"
#include "store/tree_notes.h"

namespace topicconf::agent {
namespace {

// The values of the tree's note.
constexpr const char* kClosed = "closed";
constexpr const char* kPolicy = "policy";
constexpr const char* kPolicyMissed = "policy-missed";

std::chrono::milliseconds since_1970() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace

store::SourceNote RecordKeeper::find_note(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return notes_.sources.contains(name) ? notes_.sources.at(name) : store::SourceNote();
}

bool RecordKeeper::has_layout(const std::string& topic) const {
  // It is asked of every topic in a row, so it does not unpack them.
  const auto note = notes_.sources.find(store::layouts_note_of(topic));
  return note != notes_.sources.end() && store::may_hold(note->second, topic);
}

void RecordKeeper::note_layout(const std::string& topic, TopicLayout layout) {
  then([this, topic, layout = std::move(layout)](store::Update& update) {
    const auto add = [&](std::vector<TopicLayout>& layouts) {
      const bool is_known = !layouts.empty() && layouts.back().czxid == layout.czxid;
      store::add_layout(layouts, layout);
      // Earlier topics of this name are kept for as long as their loss is.
      if (is_known && recorded_ == observed_ && !deleted_.has(topic))
        layouts.erase(layouts.begin(), layouts.end() - 1);
    };
    edit_layouts(topic, add, update);
  });
}

void RecordKeeper::edit_layouts(const std::string& topic,
                                const std::function<void(std::vector<TopicLayout>&)>& edit,
                                store::Update& update) {
  const std::string name = store::layouts_note_of(topic);
  Settings topics = store::unpack_layouts(find_note(name));
  std::vector<TopicLayout> layouts = store::decode_layouts(topics[topic]);
  edit(layouts);
  std::string encoded = store::encode_layouts(layouts);
  if (topics[topic] == encoded) return;
  // While a step waits to be recorded, a topic that has just gone is in neither place.
  std::erase_if(topics, [&](const auto& other) {
    return recorded_ == observed_ && !cache_->table().find(other.first) && !deleted_.has(other.first);
  });
  topics[topic] = std::move(encoded);
  keep_note(name, store::pack_layouts(topics), update);
}

std::map<std::string, std::vector<TopicLayout>> RecordKeeper::layouts() const {
  std::unique_lock lock(mutex_);
  const std::map<std::string, store::SourceNote> notes = notes_.sources;
  lock.unlock();
  std::map<std::string, std::vector<TopicLayout>> all;
  for (const auto& [name, note] : notes) {
    if (!name.starts_with(store::kLayoutsNote)) continue;
    for (const auto& [topic, encoded] : store::unpack_layouts(note))
      all[topic] = store::decode_layouts(encoded);
  }
  return all;
}

void RecordKeeper::note_counts(const ZnodeCounts& counts) {
  then([this, counts](store::Update& update) { keep_counts(counts, update); });
}

void RecordKeeper::keep_counts(const ZnodeCounts& counts, store::Update& update) {
  const store::SourceNote last = find_note(store::kCountsNote);
  store::SourceNote note = last;
  store::add_counts(note, counts, deleted_.lifetime());
  if (note.values != last.values) keep_note(store::kCountsNote, note, update);
}

void RecordKeeper::edit_note(const char* name, std::function<void(Settings&)> edit) {
  if (!tells_) return;
  then([this, name, edit = std::move(edit)](store::Update& update) {
    const store::SourceNote last = find_note(name);
    store::SourceNote note = last;
    edit(note.values);
    if (note.values != last.values) keep_note(name, note, update);
  });
}

void RecordKeeper::note_acl(bool is_closed) {
  edit_note(store::kTreeNote, [is_closed](Settings& tree) { tree[kClosed] = is_closed ? "true" : ""; });
}

void RecordKeeper::note_reverts(Settings reverts) {
  edit_note(store::kRevertsNote, [reverts = std::move(reverts)](Settings& noted) { noted = reverts; });
}

void RecordKeeper::note_policy(std::optional<std::string> stored, bool was_removed) {
  edit_note(store::kTreeNote, [stored = std::move(stored), was_removed](Settings& tree) {
    if (!stored && !was_removed) {
      if (tree.contains(kPolicy)) tree.try_emplace(kPolicyMissed, std::to_string(since_1970().count()));
      return;
    }
    tree.erase(kPolicyMissed);
    stored ? void(tree[kPolicy] = *stored) : void(tree.erase(kPolicy));
  });
}

void RecordKeeper::note_guards(GuardCoverage coverage) {
  edit_note(store::kGuardsNote, [coverage = std::move(coverage)](Settings& guarded) {
    for (const BrokerId id : coverage.unguarded) guarded.erase(std::to_string(id));
    for (const BrokerId id : coverage.partly_guarded) guarded.erase(std::to_string(id));
    for (const BrokerId id : coverage.guarded) guarded[std::to_string(id)] = "";
  });
}

AgentMemory RecordKeeper::remains() const {
  Settings tree = find_note(store::kTreeNote).values;
  const std::int64_t now = since_1970().count();
  const bool is_recent =
      now - to_integer<std::int64_t>(tree[kPolicyMissed]).value_or(now) <= deleted_.lifetime().count();
  AgentMemory remains{.topics = deleted_.list(),
                      .kept_for = deleted_.lifetime(),
                      .brokers_seen = brokers_seen(),
                      .policy = is_recent ? tree[kPolicy] : "",
                      .reverts = find_note(store::kRevertsNote).values,
                      .is_closed = !tree[kClosed].empty(),
                      .counts = store::to_counts(find_note(store::kCountsNote))};
  for (const auto& [id, nothing] : find_note(store::kGuardsNote).values)
    remains.guarded_brokers.push_back(to_integer<BrokerId>(id).value_or(-1));
  return remains;
}

void RecordKeeper::forget_tree(store::Update& update) {
  // The new tree's own policy has been noted by now.
  if (store::SourceNote tree = find_note(store::kTreeNote); tree.values.erase(kPolicyMissed) > 0) {
    tree.values.erase(kPolicy);
    keep_note(store::kTreeNote, tree, update);
  }
  for (const auto& [name, note] : notes_.sources) {
    if (name == store::kCountsNote || name == store::kGuardsNote || name.starts_with(store::kLayoutsNote))
      keep_note(name, {}, update);
  }
}

}  // namespace topicconf::agent
