#include "base/spelling.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace topicconf {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, replaced}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> find_closest(std::string_view typed,
                                             const std::vector<std::string_view>& known) {
  std::size_t least = typed.size() / 3 + 1;
  std::optional<std::string_view> closest;
  for (const std::string_view one : known) {
    // Two letters that have changed places are one slip, although they take two edits.
    const std::size_t distance =
        edit_distance(typed, one) - (typed != one && std::ranges::is_permutation(typed, one) ? 1 : 0);
    if (distance < least) std::tie(least, closest) = std::pair(distance, one);
  }
  return closest;
}

}  // namespace topicconf
