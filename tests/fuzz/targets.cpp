// One libFuzzer target for each parser that we wrote. TOPICCONF_FUZZ_TARGET names the one to run; without it,
// the program lists them. Besides not crashing, what parses must survive being written and read again.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

#include <topicconf/credentials.h>
#include <topicconf/doctor.h>
#include <topicconf/ensemble.h>
#include <topicconf/key_file.h>
#include <topicconf/manifest.h>
#include <topicconf/properties.h>
#include <topicconf/splits.h>
#include <topicconf/topic_selector.h>
#include <topicconf/units.h>

#include "api/json.h"
#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/kafka_syntax.h"
#include "daemon/http.h"
#include "doctor/doctor.h"
#include "model/throttle_list.h"
#include "store/deleted_topics.h"
#include "store/history_record.h"
#include "store/notes.h"
#include "store/record.h"
#include "support/temp_dir.h"
#include "zk/asio/packets.h"
#include "zk/asio/stores.h"
#include "znode/codec/agent_record.h"
#include "znode/codec/broker_record.h"
#include "znode/codec/change_entry.h"
#include "znode/codec/cluster_payloads.h"
#include "znode/codec/config_payload.h"
#include "znode/codec/memory.h"
#include "znode/codec/ordinary_config.h"
#include "znode/codec/question.h"
#include "znode/codec/revert_record.h"
#include "znode/codec/trash.h"

namespace topicconf::fuzz {
namespace {

using Input = const std::string&;

void require(bool holds) {
  if (!holds) std::abort();
}

std::string as_file(Input input) {
  static const testing::TempDir kDir;
  return kDir.write("input", input);
}

const model::Catalogue& catalogue() {
  static const auto kCatalogue = *model::Catalogue::make();
  return *kCatalogue;
}

void properties(Input input) {
  const std::string text = to_utf8(input);
  require(is_utf8(text));
  const auto read = parse_properties(text, "");
  if (read)
    require(to_settings(*parse_properties(format_properties(to_settings(*read)), "")) == to_settings(*read));
}

void config(Input input) {
  if (const auto ordinary = znode::read_ordinary_config(input)) {
    const Result<json::Value> json = json::parse(input);
    require(json && ordinary == json::settings_member(*json, "config"));
  }
  if (const auto read = znode::decode_config(input, catalogue()))
    require(znode::decode_config(znode::encode_config(read->settings), catalogue())->settings ==
            read->settings);
  if (const auto meant = doctor::infer_config(catalogue(), input))
    require(TopicSnapshot::of_defaults()->suppose("t", *meant).state() == TopicState::kOk);
}

void znodes(Input input) {
  if (const auto entry = znode::decode_entry(input)) require(!entry->name.empty());
  if (const auto topic = znode::decode_topic(input))
    require(znode::decode_topic(znode::with_assignment(input, topic->assignment))->assignment ==
            topic->assignment);
  std::ignore = std::tuple(znode::decode_state(input), znode::decode_broker(0, input),
                           znode::decode_reassignment(input), znode::decode_cluster_id(input),
                           znode::decode_migration_offset(input), znode::decode_broker_record(input),
                           znode::decode_stated_release(input), KafkaRelease::parse(input),
                           znode::decode_controller(input), znode::decode_record(input));
  std::ignore =
      std::tuple(znode::decode_revert("orders", input, 1), znode::decode_question(input),
                 znode::decode_usage(input), znode::decode_offer(input), znode::decode_replicas(input),
                 znode::decode_entries(input), znode::decode_outputs(input), znode::decode_trash(input),
                 znode::decode_note(input), znode::decode_memory(input), znode::decode_handover(input));
}

void cache_record(Input input) {
  static const auto kDefaults = std::make_shared<const model::Defaults>(
      *model::Catalogue::make(), model::Layer(), model::Layer(), model::Layer());
  std::ignore =
      std::tuple(store::decode_image(input, kDefaults), store::decode_history(input),
                 store::decode_first_history(input), store::decode_loss(input), store::Notes().read(input));
}

void values(Input input) {
  // Brackets take a list past the quick way.
  if (const KeySpec& list = *find_builtin_key("leader.replication.throttled.replicas");
      model::is_plain_replica_list(input))
    require(*normalise_value(list, "[" + input + ",]") == input);
  if (const auto time = parse_duration(input)) require(*parse_duration(format_duration(*time)) == *time);
  if (const auto size = parse_size(input)) require(*parse_size(format_size(*size)) == *size);
  for (const KeySpec& key : builtin_keys()) {
    if (const auto value = normalise_value(key, input)) require(*normalise_value(key, *value) == *value);
  }
}

void arguments(Input input) {
  if (const auto ensemble = Ensemble::parse(input))
    require(Ensemble::parse(ensemble->to_string())->servers == ensemble->servers);
  std::ignore = std::tuple(parse_assignment(input), TopicSelector::parse({input}),
                           cli::parse_add_config({input}), cli::parse_key_lists({input}));
}

void http(Input input) {
  std::ignore = daemon::Request().set_target(input);
  std::ignore = std::tuple(api::parse<TopicReport>(input), api::parse<api::ReportPage>(input),
                           api::parse<ChangeReport>(input), api::parse<AgentStatus>(input),
                           api::parse_history(input), api::parse<AgentMemory>(input), parse_time(input));
}

void jaas(Input input) { std::ignore = SaslLogin::read_jaas(as_file(input)); }

/// With no password, a JKS store is not checked, so every change to one reaches its reader.
void stores(Input input) {
  for (const char* password : {"", "secret"}) {
    for (const zk::StoreUse use : {zk::StoreUse::kTrust, zk::StoreUse::kIdentity})
      std::ignore = zk::read_store({}, "\xFE\xED\xFE\xED" + input, password, use);
  }
}

void policy(Input input) {
  const auto read = read_policy(as_file(input));
  if (!read) return;
  require(Policy::from_json(read->to_json(), "")->to_json() == read->to_json());
  std::ignore = read->judge({TopicSnapshot::of_defaults()->suppose("orders", read->defaults().config), 7});
}

void manifest(Input input) {
  if (const auto read = read_manifests({as_file(input)}))
    require(read_manifests({as_file(manifest_json(read->topics))})->topics.size() == read->topics.size());
}

void legacy(Input input) { std::ignore = read_legacy(as_file(input)); }

void json_files(Input input) {
  if (const auto plan = SplitPlan::from_json(input, ""))
    require(*SplitPlan::from_json(plan->to_json(), "") == *plan);
  if (const auto saved = Repairs::from_json(input, ""))
    require(Repairs::from_json(saved->to_json(), "")->edits == saved->edits);
  std::ignore = std::tuple(Policy::from_json(input, ""), read_keys(as_file(input)));
}

/// What a server may send to our own client.
void packets(Input input) {
  namespace packets = zk::packets;
  std::ignore = packets::decode_greeting(input);
  const std::optional<packets::Packet> packet = packets::decode_packet(input);
  if (!packet) return;
  std::ignore = std::tuple(packets::decode_event(*packet), packets::decode_sasl(*packet));
  for (int op = 0; op <= static_cast<int>(zk::Op::kMulti); ++op) {
    const std::optional<zk::Reply> reply = packets::decode_reply(static_cast<zk::Op>(op), *packet);
    require(!reply || reply->data.size() + reply->names.size() + reply->acl.size() + reply->parts.size() +
                              reply->failed_step <=
                          input.size());
  }
}

using Target = void (*)(Input);

Target choose_target() {
  const std::map<std::string, Target> targets = {{"properties", properties},
                                                 {"config", config},
                                                 {"znodes", znodes},
                                                 {"cache-record", cache_record},
                                                 {"values", values},
                                                 {"arguments", arguments},
                                                 {"http", http},
                                                 {"jaas", jaas},
                                                 {"jks", stores},
                                                 {"packets", packets},
                                                 {"policy", policy},
                                                 {"manifest", manifest},
                                                 {"legacy", legacy},
                                                 {"json-files", json_files}};
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  if (const char* name = std::getenv("TOPICCONF_FUZZ_TARGET")) return targets.at(name);
  for (const auto& [name, target] : targets) std::cout << name << '\n';
  std::exit(0);
  // NOLINTEND(concurrency-mt-unsafe)
}

Target chosen = nullptr;

}  // namespace
}  // namespace topicconf::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  topicconf::fuzz::chosen = topicconf::fuzz::choose_target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  topicconf::fuzz::chosen(std::string(data, size));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
