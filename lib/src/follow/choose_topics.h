// From the children of /config/topics and /brokers/topics to the topics that must be read.
#pragma once

#include <string>
#include <vector>

#include "follow/context.h"
#include "follow/topic_list.h"

namespace topicconf::follow {

/// The followed topics whose znodes have come or gone, or with `all` every one that is listed or cached. It
/// reports a child that is no topic.
///
/// A listing only says what to read. A topic is deleted on its own reply, never for being absent here.
std::vector<TopicList::Topic> choose_topics(Context& context, std::vector<std::string> configs,
                                            std::vector<std::string> assignments, bool all);

}  // namespace topicconf::follow
