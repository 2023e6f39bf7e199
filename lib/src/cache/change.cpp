#include <algorithm>

#include <topicconf/subscription.h>

namespace topicconf {

std::string_view to_string(ChangeKind kind) noexcept {
  switch (kind) {
    case ChangeKind::kInitial:
      return "initial";
    case ChangeKind::kCreated:
      return "created";
    case ChangeKind::kDeleted:
      return "deleted";
    case ChangeKind::kInvalid:
      return "invalid";
    case ChangeKind::kChanged:
      break;
  }
  return "changed";
}

std::string_view to_string(Cause cause) noexcept {
  switch (cause) {
    case Cause::kEntry:
      return "entry";
    case Cause::kListing:
      return "listing";
    case Cause::kResync:
      return "resync";
    case Cause::kSweep:
      return "sweep";
    case Cause::kRefresh:
      return "refresh";
    case Cause::kDefaults:
      return "defaults";
    case Cause::kLoad:
      break;
  }
  return "load";
}

std::vector<Difference> Change::differences() const {
  std::vector<Difference> found = topicconf::differences(before_.overrides(), after_.overrides());
  std::erase_if(found, [&](const Difference& stored) { return after_.find(stored.key).has_value(); });

  const std::vector<EffectiveValue> old_values = before_.effective();
  const std::vector<EffectiveValue> new_values = after_.effective();
  for (std::size_t i = 0; i < new_values.size(); ++i) {
    const EffectiveValue& was = old_values[i];
    const EffectiveValue& now = new_values[i];
    if (was.value != now.value || (was.source == Source::kTopic) != (now.source == Source::kTopic)) {
      found.push_back({now.key->name, was.value, now.value});
    }
  }
  std::ranges::sort(found, {}, &Difference::key);
  return found;
}

}  // namespace topicconf
