#include <algorithm>

#include <topicconf/settings.h>

namespace topicconf {

std::vector<Difference> differences(const Settings& before, const Settings& after) {
  std::vector<Difference> found;
  for (const auto& [key, value] : before) {
    const auto now = after.find(key);
    if (now == after.end()) {
      found.push_back({key, value, std::nullopt});
    } else if (now->second != value) {
      found.push_back({key, value, now->second});
    }
  }
  for (const auto& [key, value] : after) {
    if (!before.contains(key)) found.push_back({key, std::nullopt, value});
  }
  std::ranges::sort(found, {}, &Difference::key);
  return found;
}

}  // namespace topicconf
