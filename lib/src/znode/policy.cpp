#include "znode/policy.h"

#include "znode/codec/change_entry.h"
#include "znode/codec/record.h"
#include "znode/paths.h"

namespace topicconf::znode {
namespace {

void policy_author_fields(Fields& f, model::PolicyAuthor& writer) {
  f("author", writer.author);
  f("reason", writer.reason);
  f.sparse("removed", writer.removed, json::Quoted());
}

}  // namespace

Result<Policy> decode_policy(const Site& site, const Reply& reply) {
  if (reply.missing()) return Policy();
  if (!reply.ok()) return site.denied("read", kPolicy).at("the stored policy cannot be read");
  Result<Policy> policy = Policy::from_json(reply.data, site.full_path(kPolicy));
  if (policy) return policy;
  return Error(ErrorCode::kBadData, "the stored policy cannot be read: " + policy.error().cause(),
               "replace it with `topicconf policy set FILE`, or remove it with `topicconf policy unset`");
}

std::string encode_policy_author(const model::PolicyAuthor& writer) {
  return encode_own(writer, policy_author_fields);
}

model::PolicyAuthor decode_policy_author(const Reply& reply) {
  model::PolicyAuthor writer =
      decode_own(json::parse(reply.data), policy_author_fields).value_or(model::PolicyAuthor());
  for (std::string* text : {&writer.author, &writer.reason})
    text->resize(std::min(text->size(), kLongestRemark));
  writer.zxid = reply.stat.mzxid;
  return writer;
}

}  // namespace topicconf::znode
