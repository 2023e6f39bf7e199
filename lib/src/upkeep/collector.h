// Deletes old change entries on a timer, without writing anything else and without the local wall clock.
//
// No request returns the server's time. But an entry that was there at some moment is at least as old as the
// monotonic time since, and an earlier entry is older still by the difference of their ctimes. So each pass
// notes the newest entry as a landmark, and an entry's age is reckoned from the first landmark at or after
// it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "async/task.h"
#include "upkeep/duty.h"

namespace topicconf::upkeep {

class Collector : Duty {
 public:
  using Duty::Duty;

  /// For one session, as the landmarks hold no longer.
  async::Task<> run();
  /// The topics have been read. Until then, a listing of the entries would only hold that up.
  void begin() { wake_.raise(); }

 private:
  struct Landmark {
    std::int64_t ctime;
    async::Instant seen;
  };

  async::Task<> pass();
  async::Task<std::vector<std::uint32_t>> count_off(const zk::Stat& log);
  async::Task<std::optional<std::vector<std::uint32_t>>> list_entries();
  async::Task<> check_for_kafka();
  async::Task<async::Duration> choose_expiry(std::uint32_t oldest);
  async::Task<bool> knows_unguarded_broker();
  [[nodiscard]] bool expired(std::uint32_t number, const zk::Stat& entry, async::Duration expiry) const;
  void report_strays(const zk::Reply& listing);

  std::int64_t log_ = 0;
  std::map<std::uint32_t, Landmark> landmarks_;
};

}  // namespace topicconf::upkeep
