// The topics' layouts and the tree's counts, as notes of the cache file.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/recovery.h>

#include "store/notes.h"

namespace topicconf::store {

/// Topics share a note, in which they stay encoded: on a large cluster that takes a third of the memory.
inline constexpr std::string_view kLayoutsNote = "layouts.";
std::string layouts_note_of(const std::string& topic);

/// Each topic's encoded layouts.
Settings unpack_layouts(const SourceNote& note);
SourceNote pack_layouts(const Settings& topics);
/// Quick, and wrong only for a name that looks like another field.
bool may_hold(const SourceNote& note, const std::string& topic);

std::string encode_layouts(const std::vector<TopicLayout>& layouts);
std::vector<TopicLayout> decode_layouts(std::string_view record);
/// Puts a reading in place of the last of the same topic, or else after those of the earlier topics.
void add_layout(std::vector<TopicLayout>& layouts, TopicLayout layout);

inline constexpr const char* kTreeNote = "tree";  ///< The stored policy, and whether the tree had an ACL.
inline constexpr const char* kRevertsNote = "reverts";
inline constexpr const char* kGuardsNote = "guards";

inline constexpr const char* kCountsNote = "counts";
/// A reading that is lower than the last, or of a znode that has gone, may be the very loss that the note is
/// for. So it is taken only once the last is older than `lifetime`.
void add_counts(SourceNote& note, const ZnodeCounts& counts, std::chrono::milliseconds lifetime);
ZnodeCounts to_counts(const SourceNote& note);

}  // namespace topicconf::store
