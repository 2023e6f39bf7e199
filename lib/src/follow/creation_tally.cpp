#include "follow/creation_tally.h"

#include <algorithm>
#include <iterator>

#include <boost/sort/spreadsort/integer_sort.hpp>

namespace topicconf::follow {

CreationTally::Interval CreationTally::advance(const zk::Reply& listing) {
  std::vector<std::size_t> now(listing.names.size());
  std::ranges::transform(listing.names, now.begin(), std::hash<std::string>());
  boost::sort::spreadsort::integer_sort(now.begin(), now.end());
  Interval interval{.from = listing.stat.pzxid, .to = listing.stat.pzxid};
  if (listing.stat.czxid == stat_.czxid) {
    interval.from = stat_.pzxid;
    interval.created = listing.stat.creates() - stat_.creates();
    std::ranges::set_difference(now, hashes_, std::back_inserter(interval.added));
  }
  stat_ = listing.stat;
  hashes_ = std::move(now);
  floor_ = interval.from;
  std::erase_if(witnessed_, [this](const auto& child) { return child.second <= floor_; });
  return interval;
}

void CreationTally::witness(const std::string& name, const zk::Reply& child) {
  if (child.ok() && stat_.czxid != 0 && child.stat.czxid > floor_) witnessed_.emplace(name, child.stat.czxid);
}

bool CreationTally::explains(const Interval& interval) const {
  std::size_t explained = interval.added.size();
  const std::string* previous = nullptr;
  for (const auto& [name, czxid] : witnessed_) {
    if (czxid <= interval.from || czxid > interval.to) continue;
    // A new name has accounted for one creation already.
    const bool is_repeat = previous != nullptr && *previous == name;
    if (is_repeat || !std::ranges::binary_search(interval.added, std::hash<std::string>()(name))) ++explained;
    previous = &name;
  }
  return explained == interval.created;
}

bool CreationTally::is_accounted_for(const zk::Reply& parent, const std::vector<std::string>& names,
                                     const std::vector<zk::Reply>& children) const {
  if (!parent.ok() || parent.stat.czxid != stat_.czxid || parent.stat.pzxid < stat_.pzxid) return false;
  std::int32_t count = stat_.children;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!children[i].ok() && !children[i].missing()) return false;
    if (children[i].ok()) ++count;
    if (std::ranges::binary_search(hashes_, std::hash<std::string>()(names[i]))) --count;
  }
  const auto created = std::ranges::count_if(witnessed_, [&](const auto& child) {
    return child.second > stat_.pzxid && child.second <= parent.stat.pzxid &&
           std::ranges::binary_search(names, child.first);
  });
  return count == parent.stat.children && std::cmp_equal(created, parent.stat.creates() - stat_.creates());
}

void CreationTally::advance(const zk::Reply& parent, const std::vector<std::string>& names,
                            const std::vector<zk::Reply>& children) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t hash = std::hash<std::string>()(names[i]);
    const auto place = std::ranges::lower_bound(hashes_, hash);
    const bool was_there = place != hashes_.end() && *place == hash;
    if (was_there && !children[i].ok()) hashes_.erase(place);
    if (!was_there && children[i].ok()) hashes_.insert(place, hash);
  }
  floor_ = std::exchange(stat_, parent.stat).pzxid;
  std::erase_if(witnessed_, [this](const auto& child) { return child.second <= floor_; });
}

std::set<std::string> CreationTally::newly_witnessed() const {
  std::set<std::string> names;
  for (const auto& [name, czxid] : witnessed_) {
    if (czxid > stat_.pzxid) names.insert(name);
  }
  return names;
}

}  // namespace topicconf::follow
