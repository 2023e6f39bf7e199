// The front of a held segment. A follower that starts its log afresh may do so in the middle of one, and two
// segments of a log must not share an offset. These functions throw if the file system fails them.
#pragma once

#include <cstdint>
#include <string>

#include "trash/files.h"

namespace topicconf::trash {

/// The part of it that lies before `end`. It reads the headers of the batches, unless that is all of it.
Segment front_of(Segment segment, std::int64_t end);
/// Makes the file with that ending for such a part.
void write_front(const Segment& front, const std::string& ending, const std::filesystem::path& file);

}  // namespace topicconf::trash
