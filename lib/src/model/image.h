// A topic's config, already parsed. An image never changes once it is shared, and is kept small: an agent
// holds one for every topic of the cluster.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/settings.h>
#include <topicconf/snapshot.h>

#include "model/catalogue.h"
#include "model/layer.h"
#include "model/value.h"

namespace topicconf {
namespace model {

inline constexpr std::string_view kPropertiesRemark =
    "its config is properties text, which Kafka reads as no overrides; any alter rewrites it as JSON";

/// A topic's stored overrides. Every declared one is valid, unless a broker is the judge of that.
class Overrides {
 public:
  /// Leaves out the invalid values, and describes each in `faults`.
  static Overrides parse(const Catalogue& catalogue, const Settings& stored,
                         std::vector<std::string>& faults);
  /// For overrides that were once found good, perhaps under another release of Kafka.
  static Overrides recall(const Catalogue& catalogue, const Settings& stored,
                          std::vector<std::string>& faults);

  [[nodiscard]] bool empty() const noexcept { return values_.empty() && !verbatim_; }
  [[nodiscard]] const Value* find(std::size_t key) const noexcept;
  [[nodiscard]] Settings stored(const Catalogue& catalogue) const;
  /// What is legal but odd: unknown keys, repeated list items.
  [[nodiscard]] std::vector<std::string> remarks(const Catalogue& catalogue) const;
  bool operator==(const Overrides& other) const;

 private:
  static Overrides read(const Catalogue& catalogue, const Settings& stored, bool any_release,
                        std::vector<std::string>& faults);

  std::vector<std::pair<std::size_t, Value>> values_;
  /// The rare entries that `values_` cannot reproduce: unknown keys and unusual spellings.
  Shared<Settings> verbatim_;
};

/// What a Kafka broker with no guard makes of a config znode.
enum class Damage : std::uint8_t {
  kNone,
  kUnknown,  ///< It is too large to be read whole, or an earlier format of the cache file did not keep this.
  kReadAsEmpty,  ///< Also of a blank znode that is no fault, as it never held overrides.
  kStopsBroker,
  kOnlyAgents,  ///< Kafka reads it as it was meant.
  kDenied,      ///< This client may not read it.
};

/// Where in ZooKeeper's history a topic was last read.
struct Revision {
  std::int64_t topic_epoch = 0;   ///< Tells a topic from an earlier one of the same name.
  std::int64_t config_czxid = 0;  ///< The czxid of the config znode; 0 if it is missing.
  std::int64_t config_mzxid = 0;  ///< Its mzxid; if it is missing, a zxid by which it was gone.
  /// A zxid by which its znode under /brokers/topics existed, so a younger znode there is another topic.
  /// 0 if none has been seen; kGone if one was seen and then deleted.
  std::int64_t assignment_zxid = 0;
  std::int32_t version = -1;  ///< The config znode's data version, valid or not.

  static constexpr std::int64_t kGone = -1;
  bool operator==(const Revision&) const = default;
};

}  // namespace model

struct detail::TopicImage {
  struct Lookup {
    const model::Value* value;
    Source source;
  };

  /// The effective value of a key.
  [[nodiscard]] Lookup look_up(std::size_t key) const noexcept;
  [[nodiscard]] const model::Catalogue& catalogue() const noexcept { return *defaults->catalogue; }
  /// Whether a reader could tell the two apart, the version aside.
  [[nodiscard]] bool reads_like(const TopicImage& other) const;

  std::string name;
  std::shared_ptr<const model::Defaults> defaults;
  model::Overrides overrides;                      ///< The last good ones.
  std::vector<std::string> faults;                 ///< Why the state is not kOk.
  [[no_unique_address]] model::Revision revision;  ///< So that `version` lies in its padding.
  std::int32_t version = -1;                       ///< That of `overrides`.
  TopicState state = TopicState::kOk;
  bool exists = false;
  bool properties_text = false;  ///< The form of its znode.
  model::Damage damage = model::Damage::kNone;
  /// Of a kInvalid topic: whether no write is missing between `overrides` and the damage.
  bool nothing_skipped = false;
};

namespace model {
using Image = detail::TopicImage;
using ImagePtr = std::shared_ptr<const Image>;

/// The valid ones of `overrides`, over `defaults`.
TopicSnapshot layered(const std::string& topic, const Settings& overrides, bool exists,
                      const std::shared_ptr<const Defaults>& defaults);

}  // namespace model

}  // namespace topicconf
