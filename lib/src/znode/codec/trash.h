// The trash as JSON: in a question, in its answer, and in a note on disk.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/trash.h"
#include "znode/codec/record.h"

namespace topicconf::znode {

void order_fields(Fields& f, model::TrashOrder& order);
void broker_trash_fields(Fields& f, model::BrokerTrash& trash);

std::string encode_note(const model::TrashNote& note);
std::optional<model::TrashNote> decode_note(std::string_view data);

}  // namespace topicconf::znode
