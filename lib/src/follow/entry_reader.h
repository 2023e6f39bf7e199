// Reads change entries and then what they name, and the topics that a lasting watch says were edited.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "async/task.h"
#include "follow/context.h"
#include "follow/reader.h"
#include "zk/bulk_reader.h"
#include "znode/codec/change_entry.h"

namespace topicconf::follow {

/// Only the tail reads with it, one call at a time. A call that gives nothing, or false, must be repeated
/// later.
class EntryReader {
 public:
  EntryReader(Context& context, Reader& reader, DeletionWatch& deletions)
      : context_(context), reader_(reader), deletions_(deletions) {}

  struct Applied {
    std::uint32_t present = 0;
    std::uint32_t absent = 0;
    std::int64_t last_zxid = 0;  ///< Of the last entry; 0 if it was absent.
  };
  async::Task<std::optional<Applied>> apply(const std::vector<std::uint32_t>& numbers);

  void note_edit(std::string topic) { edited_.insert(std::move(topic)); }
  void on_disconnected();
  [[nodiscard]] bool has_edits() const { return !edited_.empty() || !set_aside_.empty(); }
  [[nodiscard]] bool edits_fit_one_request() const;
  /// Reads the entries from `next` on and the edited topics in one request, so that a change takes one round
  /// trip and still has its author. No entry counts as absent.
  async::Task<std::optional<Applied>> apply_with_edits(std::uint32_t next);
  // For more edits than that: set them aside, read every entry, and then read the topics that none has named.
  void set_edits_aside() { set_aside_.merge(std::exchange(edited_, {})); }
  async::Task<bool> apply_set_aside();

  // Kafka writes a config first and its entry second, so an edit waits a moment before the history calls it
  // unannounced.
  /// For the next change.
  void hold();
  /// How many changes wait no longer.
  std::uint64_t count_settled();
  /// When that number next grows.
  async::Instant next_settling();

 private:
  /// What entries name, with repeats merged. Broker layers sort last, and are few.
  using Named = std::map<std::pair<znode::ChangeEntry::Entity, std::string>, ReadContext>;
  struct Batch {
    async::Instant start;
    Named named{};
    Applied applied{};
    std::uint64_t unreadable = 0;
    bool names_some = false;
  };
  struct Hold {
    async::Instant until;
    std::uint64_t changes_before = 0;
  };

  void take(std::uint32_t number, const zk::Reply& reply, Batch& batch);
  void take(znode::ChangeEntry entry, const zk::Stat& stat, Named& named);
  void take_edit(const std::string& topic, const zk::Reply& config, Named& named);
  async::Task<std::optional<Applied>> finish(Batch& batch);
  void note_unreadable(const std::string& path, const zk::Reply& reply);

  Context& context_;
  Reader& reader_;
  DeletionWatch& deletions_;
  std::set<std::string> edited_;
  std::set<std::string> set_aside_;
  std::deque<Hold> holds_;
  std::uint64_t last_held_ = 0;  ///< The count of changes after the last edit that was held.
};

}  // namespace topicconf::follow
