// docs/keys.md is made from the catalogue. TOPICCONF_UPDATE=1 rewrites it.
#include <algorithm>
#include <fstream>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <topicconf/key.h>
#include <topicconf/units.h>

#include "support/process.h"

namespace topicconf::testing {
namespace {

constexpr const char* kKeysHeading = R"(# Keys

The topic keys of Kafka 3.9. This page is generated from `proto-config/topic-keys.json`.

A key that a topic does not set takes the first of its broker properties that is set, and else the default. Times and
sizes may be typed with [units](commands.md#values).

| Key | Meaning | Default | Accepts | Since | Broker properties |
|---|---|---|---|---|---|
)";

std::string key_row(const KeySpec& key) {
  std::string accepts = accepted_values(key);
  for (const std::string_view endless : {" to 9223372036854775807", " from -9223372036854775808"}) {
    if (const std::size_t at = accepts.find(endless); at != std::string::npos)
      accepts.erase(at, endless.size());
  }
  std::vector<std::string> synonyms(key.synonyms.size());
  std::ranges::transform(key.synonyms, synonyms.begin(),
                         [](const BrokerSynonym& synonym) { return "`" + synonym.name + "`"; });
  const std::string words = gloss(key, key.default_value);
  return fmt::format("| `{}` | {} | {}{} | {} | {} | {} |\n", key.name, key.doc,
                     key.default_value.empty() ? "none" : key.default_value,
                     words.empty() ? "" : " (" + words + ")", accepts, key.since, fmt::join(synonyms, ", "));
}

TEST(Docs, TheKeysPageIsTheCatalogue) {
  std::string page = kKeysHeading;
  for (const KeySpec& key : builtin_keys()) page += key_row(key);
  if (knob("TOPICCONF_UPDATE", 0) != 0) std::ofstream(source_file("docs/keys.md")) << page;
  EXPECT_EQ(read_file(source_file("docs/keys.md")), page) << "run this test with TOPICCONF_UPDATE=1";
}

}  // namespace
}  // namespace topicconf::testing
