// Follows /config/changes.
//
// Entries are numbered by their parent's count of children ever created, so the tail watches the one name
// that comes next: a change costs three requests, however many entries are retained. That watch stays silent
// if a foreign child takes the number, or an entry comes and goes during an outage, so the parent's Stat is
// also polled. Listing is the fallback for a counter that has run out or does not match the names.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "async/task.h"
#include "async/wait.h"
#include "follow/context.h"
#include "follow/entry_reader.h"

namespace topicconf::follow {

class Tail {
 public:
  Tail(Context& context, Reader& reader, DeletionWatch& deletions)
      : context_(context),
        entries_(context, reader, deletions),
        wake_(context.loop()),
        begun_(context.options.checkpoint) {
    if (context.options.checkpoint) position_ = context.options.checkpoint->position;
  }

  [[nodiscard]] const std::optional<Position>& position() const { return position_; }

  /// Applies every entry up to the parent's counter. With no position yet, it only takes one.
  async::Task<bool> catch_up();
  /// Follows for as long as the session lasts. Nothing else may call `catch_up` meanwhile.
  async::Task<> run();
  /// As `catch_up`, while `run` is running: returns once it has been round.
  async::Task<> look_again();

  /// Has `run` read the counter now.
  void hurry();
  void expect_entry() { entries_.hold(); }

  void on_watch(const std::string& path);
  /// A lasting watch says that the topic's config was set.
  void on_edit(std::string topic);
  void on_disconnected() { entries_.on_disconnected(); }
  void on_new_session() { watched_.reset(); }
  /// Compares the counter with a listing that somebody else took.
  void audit(const zk::Reply& listing);

 private:
  async::Task<bool> step();
  async::Task<bool> read_to_end();
  void report_missed(ResyncCause cause, const std::string& what);
  async::Task<bool> watch_next();
  async::Task<bool> check_last_entry();
  async::Task<bool> read_listed();
  /// Reads the entries, then what they name. `absent` counts those that are gone.
  async::Task<bool> apply(const std::vector<std::uint32_t>& numbers, std::size_t& absent);
  async::Task<bool> apply_edits();
  async::Instant next_look() { return std::min(next_poll_, entries_.next_settling()); }
  void start_over(const zk::Stat& parent, std::optional<ResyncCause> cause);
  void move_to(std::uint32_t next);

  Context& context_;
  EntryReader entries_;
  async::Signal wake_;

  bool begun_;
  std::optional<Position> position_;  ///< Absent while /config/changes is.
  std::int64_t parent_pzxid_ = 0;
  std::uint32_t end_ = 0;             ///< The counter, when it was last read.
  std::int64_t last_entry_zxid_ = 0;  ///< Of the entry before the position, if we read it.

  std::optional<std::string> watched_;
  bool fired_ = false;
  async::Instant next_poll_;
  std::optional<async::Promise<bool>> look_request_;

  std::optional<std::set<std::uint32_t>> listed_;  ///< Set in the fallback: the entries already applied.
};

}  // namespace topicconf::follow
