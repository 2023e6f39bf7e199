// The three forms of a topic file. Each has a file here that both reads and writes it.
#pragma once

#include <map>
#include <set>
#include <string>

#include <topicconf/manifest.h>

#include "base/document.h"
#include "model/catalogue.h"
#include "model/pattern.h"

namespace topicconf::manifest {

using document::Node;

/// What the files have declared so far, and the steps that the forms share.
class Collection {
 public:
  Collection(const ManifestOptions& options, const model::Catalogue& catalogue)
      : options_(options), catalogue_(catalogue) {}

  /// Any document, of whichever form.
  void read(const Node& root);
  /// All the documents of a file.
  void read_file(const std::filesystem::path& file);
  Result<Manifest> finish() &&;

  /// Runs `step`. If that refuses, it notes the fault, so that reading can go on and find the others.
  template <class Step>
  void attempt(Step step) {
    if (const Result<void> done = document::catching(step); !done) faults_.push_back(done.error());
  }

  /// `name` is the node that names it.
  void add(DesiredTopic topic, const Node& name);
  /// A name or a pattern, of topics to leave alone.
  void ignore(const Node& term);
  /// Says once that such a thing is not acted on, with its first place and a count.
  void pass_over(const Node& node, const std::string& what);
  /// That, for each member of `map` but those `used`. `prefix` leads to `map`, as in `spec.`.
  void pass_over_rest(const Node* map, const std::string& prefix,
                      std::initializer_list<std::string_view> used);
  /// Whether a topic for that cluster is wanted. `cluster` is null if `topic` names none.
  bool is_wanted(const Node& topic, const Node* cluster);

  /// A null value unsets its key.
  void read_config(const Node& map, DesiredTopic& topic);
  /// As Node::allow_only, but with a fault for each stray member.
  void allow_only(const Node& map, std::string_view what, const std::vector<std::string_view>& names);
  /// Either may be null.
  void read_counts(const Node* partitions, const Node* replicas, DesiredTopic& topic);
  /// Respells the numbers and booleans under `node` as Kubernetes and topicctl hand them on. It refuses
  /// `010`, which they read as 8.
  void type_bare_values(Node& node);
  [[nodiscard]] const KeySpec* find_key(const std::string& name) const;
  [[nodiscard]] const ManifestOptions& options() const { return options_; }

 private:
  void read_setting(const Node& setting, DesiredTopic& topic);

  const ManifestOptions& options_;
  const model::Catalogue& catalogue_;
  std::vector<DesiredTopic> topics_;
  std::map<std::string, std::string> places_;
  std::map<std::string, std::pair<std::string, std::size_t>> passed_over_;
  std::set<std::string> clusters_;  ///< Those that the files name, in quotes.
  std::vector<Error> faults_;
  std::vector<std::string> ignored_;
  model::PatternCompiler compiler_;
  std::optional<ApplyPlan> plan_;
  std::vector<std::string> documents_;  ///< Their places.
  /// No fault by themselves, as the cluster may hold them already. They are told beside other faults.
  std::vector<Error> unknown_keys_;
};

/// After the counts, with which it must agree.
void read_assignment(const Node& rows, DesiredTopic& topic);

inline constexpr std::string_view kPlanKind = "TopicconfPlan";
ApplyPlan read_plan(const Node& root);

void read_own(const Node& root, Collection& into);
void read_strimzi(const Node& root, Collection& into);
void read_topicctl(const Node& root, Collection& into);

Node to_own(const std::vector<DesiredTopic>& topics);
Node to_strimzi(const DesiredTopic& topic, const ManifestNames& names);
Node to_topicctl(const DesiredTopic& topic, const ManifestNames& names);

/// With values as they are stored, which is all that other tools read.
Node plain_config(const Settings& config);

}  // namespace topicconf::manifest
