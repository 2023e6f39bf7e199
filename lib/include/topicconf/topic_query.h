// One page of the topics that match, in some order.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <topicconf/key.h>
#include <topicconf/policy.h>
#include <topicconf/snapshot.h>

namespace topicconf {

struct TopicQuery {
  enum class Filter { kAll, kInvalid, kFindings };
  enum class Sort {
    kName,
    kState,
    kKey,
    kGravity
  };  ///< The last is that of their findings, the gravest first.

  std::string search{};  ///< Part of the name, in any case.
  Filter filter = Filter::kAll;
  Sort sort = Sort::kName;
  const KeySpec* sort_key = nullptr;  ///< For Sort::kKey: from TopicSnapshot::find.
  bool descending = false;
  std::string after{};  ///< Only with Sort::kName.
  std::size_t offset = 0;
  std::size_t limit = 1000;
  std::string rule{};  ///< With Filter::kFindings: only those of this rule.
};

struct TopicPage {
  std::vector<TopicSnapshot> topics{};
  std::size_t matched = 0;  ///< By the search and the filter, on all pages.
  bool more = false;
};

/// Sorts only the page, so it takes time in proportion to the number of topics. Ties go by name.
TopicPage select_page(const std::vector<TopicSnapshot>& topics, const TopicQuery& query,
                      const Policy& policy);

}  // namespace topicconf
