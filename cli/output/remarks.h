// What a write has to say of its topics. Where it is the same for several, it is said once.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <topicconf/write.h>

namespace topicconf::cli {

class Remarks {
 public:
  /// The warnings and forecasts of a write that is yet to be agreed to. Every topic is named.
  void show_losses(const std::vector<TopicOutcome>& changes);
  /// Those of a report that have not been shown yet, and its findings. Of many alike, only a few are spelled
  /// out.
  void show(const WriteReport& report);

 private:
  enum class Weight { kNote, kWarning, kLoss };
  struct Remark {
    Weight weight;
    std::string kind;
    std::string text;
    std::vector<std::string> topics{};
  };

  void add(const std::string& topic, Remark remark);
  void add(const TopicOutcome& outcome, bool written);
  void add(const Problem& finding);
  void say(bool is_brief);

  std::vector<Remark> pending_;
  std::map<std::string, std::size_t> by_text_;           ///< Their places in that.
  std::set<std::pair<std::string, std::string>> known_;  ///< Each topic and text.
};

}  // namespace topicconf::cli
