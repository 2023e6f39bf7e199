// Where C's pointers become values, and errors and exceptions become codes.
#pragma once

#include <cstddef>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <topicconf/result.h>
#include <topicconf/topicconf.h>

namespace topicconf::c {

/// Settings whose values may be null.
using Properties = std::map<std::string_view, std::optional<std::string_view>>;

/// The result points into the caller's strings.
Result<Properties> to_properties(const topicconf_property* properties, std::size_t count);

/// Each of these fills `error`, if there is one, and returns the code.
topicconf_code fail(topicconf_error* error, topicconf_code code, std::string_view message) noexcept;
topicconf_code conclude(topicconf_error* error, const Result<void>& result);
topicconf_code refuse_null(topicconf_error* error, std::string_view argument);

/// Every entry point that can throw runs inside this.
template <class Body>
topicconf_code contained(topicconf_error* error, Body body) noexcept {
  try {
    return body();
  } catch (const std::exception& exception) {
    return fail(error, TOPICCONF_INTERNAL, exception.what());
  } catch (...) {
    return fail(error, TOPICCONF_INTERNAL, "an exception of unknown type");
  }
}

/// For an entry point that returns an object through `out`, which `body` sets only when it succeeds.
template <class Object, class Body>
topicconf_code making(Object** out, topicconf_error* error, Body body) noexcept {
  return contained(error, [&] {
    if (out == nullptr) return refuse_null(error, "the place for the result");
    *out = nullptr;
    return body();
  });
}

}  // namespace topicconf::c
