// Cuts, in the history and on the roster; and the data of /topicconf/accepted.
#pragma once

#include <string>
#include <string_view>

#include "base/fields.h"
#include "model/cuts.h"

namespace topicconf::znode {

void cut_fields(json::Fields& f, Cut& cut);
void recent_cut_fields(json::Fields& f, RecentCut& cut);
void recent_cuts_fields(json::Fields& f, RecentCuts& cuts);

std::string encode_accepted(const model::AcceptedCuts& accepted);
/// Damage accepts nothing.
model::AcceptedCuts decode_accepted(std::string_view data);

}  // namespace topicconf::znode
