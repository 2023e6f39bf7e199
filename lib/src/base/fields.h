// Takes values to JSON and back. A struct's members are listed once, in a function that serves both ways:
//
//   void position_fields(Fields& f, Position& at) { f("log", at.log, Quoted()); f("next", at.next); }
//
// A form is such a function, or a type with `write` and `read`. It is applied to what lies inside any
// optionals, maps and lists. Reading throws a std::exception if a member is missing, or has another type.
#pragma once

#include <chrono>
#include <initializer_list>
#include <ranges>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <topicconf/text.h>

#include "base/json.h"
#include "base/text.h"

namespace topicconf::json {

template <class T>
concept Text = std::is_convertible_v<const T&, std::string_view>;
template <class T>
concept Optional = requires(T maybe) { maybe.reset(); };
template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept List = std::ranges::range<T> && !Text<T>;

/// Text, booleans and numbers. An enumerator is its number, and a time its milliseconds.
struct Plain {
  static Value write(std::string_view text) {
    return Value(is_utf8(text) ? text : std::string_view(with_valid_utf8(text)));
  }
  static Value write(std::chrono::milliseconds time) { return time.count(); }
  template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  static Value write(T number) {
    if constexpr (std::is_enum_v<T>)
      return static_cast<int>(number);
    else
      return number;
  }
  static void read(const Value& json, std::string& text) { text = json.as_string().subview(); }
  static void read(const Value& json, bool& flag) { flag = json.as_bool(); }
  static void read(const Value& json, std::chrono::milliseconds& time) {
    time = std::chrono::milliseconds(json.as_int64());
  }
  template <class T>
  static void read(const Value& json, T& number) {
    if (!std::is_floating_point_v<T> && json.is_double()) throw std::invalid_argument("not a whole number");
    number = static_cast<T>(json.to_number<std::conditional_t<std::is_enum_v<T>, int, T>>());
  }
};

/// For a zxid, which would not survive a tool that reads JSON numbers as doubles.
struct Quoted {
  static Value write(std::int64_t number) { return Plain::write(std::to_string(number)); }
  template <class T>
  static void read(const Value& json, T& number) {
    number = to_integer<T>(json.as_string().subview()).value();
  }
};

struct NullIfEmpty {
  static Value write(const std::string& text) { return text.empty() ? Value() : Plain::write(text); }
  static void read(const Value& json, std::string& text) {
    text = json.is_null() ? "" : json.as_string().subview();
  }
};

class Fields;

template <class T, class Form = Plain>
Value write(const T& value, Form form = {});
template <class T, class Form = Plain>
void read(const Value& json, T& value, Form form = {});

/// The members of an object or, by their order alone, the items of an array. It changes no member as it
/// writes.
class Fields {
 public:
  explicit Fields(Value* out) : out_(out) {}
  explicit Fields(const Value& in) : in_(&in) {}

  [[nodiscard]] bool reading() const { return in_ != nullptr; }
  /// Whether a member that may be left out is there; `wanted` says so for writing.
  [[nodiscard]] bool has(std::string_view name, bool wanted) const {
    return reading() ? in_->as_object().contains(name) : wanted;
  }

  /// Whether an array has an item left, for those that an older writer lacks.
  [[nodiscard]] bool has_more() const { return !reading() || next_ < in_->as_array().size(); }

  template <class T, class Form = Plain>
  void operator()(std::string_view name, T& value, Form form = {}) {
    reading() ? read(in_->is_array() ? in_->at(next_++) : in_->at(name), value, form)
              : shown(name, value, form);
  }
  /// One that is left out while it is empty, zero or false.
  template <class T, class Form = Plain>
  void sparse(std::string_view name, T& value, Form form = {}) {
    if (has(name, !is_blank(value))) (*this)(name, value, form);
  }
  /// One that stored data may lack.
  template <class T, class Form = Plain>
  void added(std::string_view name, T& value, Form form = {}) {
    if (has(name, true)) (*this)(name, value, form);
  }
  /// One that is only written.
  template <class T, class Form = Plain>
  void shown(std::string_view name, const T& value, Form form = {}) {
    if (reading()) return;
    out_->is_array() ? void(out_->get_array().push_back(write(value, form)))
                     : void(out_->get_object().emplace(name, write(value, form)));
  }
  /// A map as a list of objects, each of which has its key as the member `key`.
  template <Map T, class Form>
  void keyed(std::string_view name, std::string_view key, T& map, Form form) {
    std::vector<std::pair<std::string, typename T::mapped_type>> items(map.begin(), map.end());
    (*this)(name, items, [&](Fields& f, typename decltype(items)::value_type& item) {
      f(key, item.first);
      form(f, item.second);
    });
    if (reading()) map.insert(items.begin(), items.end());
  }

 private:
  template <class T>
  static bool is_blank(const T& value) {
    if constexpr (std::ranges::range<T>)
      return value.empty();
    else
      return !value;
  }

  Value* out_ = nullptr;
  const Value* in_ = nullptr;
  std::size_t next_ = 0;
};

/// An enumerator up to `last`, by the name that to_string gives it. A newer agent may send a name that we
/// lack, which is read as `fallback`: the one that claims least.
template <class Enum>
struct Named {
  static Value write(Enum value) { return Plain::write(to_string(value)); }
  [[nodiscard]] std::optional<Enum> find(std::string_view name) const {
    for (int value = 0; value <= static_cast<int>(last); ++value) {
      if (to_string(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
    }
    return std::nullopt;
  }
  void read(const Value& name, Enum& value) const {
    value = find(name.as_string().subview()).value_or(fallback);
  }
  /// For a member whose name is passed on even if it is not known.
  void keep(Fields& f, std::string_view member, Enum& value, std::string& unknown) const {
    std::string name = unknown.empty() ? std::string(to_string(value)) : unknown;
    f(member, name);
    if (f.reading()) value = find(name).value_or(fallback);
    if (f.reading() && !find(name)) unknown = name;
  }

  Enum last;
  Enum fallback = last;
};

/// A struct as an array of its members, where their names would take most of the room.
template <class T>
struct Row {
  [[nodiscard]] Value write(const T& value) const {
    Value json = boost::json::array();
    Fields f(&json);
    fields(f, const_cast<T&>(value));
    return json;
  }
  void read(const Value& json, T& value) const {
    Fields f(json);
    fields(f, value);
  }

  void (*fields)(Fields&, T&);
};

template <class T, class Form>
Value write(const T& value, Form form) {
  if constexpr (std::is_same_v<T, Value> || std::is_same_v<T, boost::json::array> ||
                std::is_base_of_v<boost::json::object, T>) {
    return value;
  } else if constexpr (Optional<T>) {
    return value ? write(*value, form) : Value();
  } else if constexpr (Map<T>) {
    boost::json::object members(value.size());
    for (const auto& [key, item] : value) members.emplace(Plain::write(key).get_string(), write(item, form));
    return members;
  } else if constexpr (List<T>) {
    boost::json::array items;
    for (const auto& item : value) items.push_back(write(item, form));
    return items;
  } else if constexpr (std::is_invocable_v<Form, Fields&, T&>) {
    Value json = boost::json::object();
    Fields f(&json);
    form(f, const_cast<T&>(value));
    return json;
  } else {
    return form.write(value);
  }
}

template <class T, class Form>
void read(const Value& json, T& value, Form form) {
  if constexpr (Optional<T>) {
    json.is_null() ? value.reset() : read(json, value.emplace(typename T::value_type{}), form);
  } else if constexpr (Map<T>) {
    for (const auto& [key, item] : json.as_object()) read(item, value[std::string(key)], form);
  } else if constexpr (List<T>) {
    for (const Value& item : json.as_array()) {
      typename T::value_type one{};
      read(item, one, form);
      value.insert(value.end(), std::move(one));
    }
  } else if constexpr (std::is_invocable_v<Form, Fields&, T&>) {
    Fields f(json);
    form(f, value);
  } else {
    form.read(json, value);
  }
}

/// Nothing if `json` has another shape.
template <class T, class Form>
std::optional<T> read_as(const Result<Value>& json, Form form) try {
  if (!json) return std::nullopt;
  T value{};
  read(*json, value, form);
  return value;
} catch (const std::exception&) {
  return std::nullopt;
}

template <class T, class Form = Plain>
std::string to_text(const T& value, Form form = {}) {
  return dump(write(value, form));
}

/// For JSON that is never read back: `Object{{"topic", name}, {"overrides", settings}}`.
struct Object : boost::json::object {
  struct Member {
    template <class T>
    Member(std::string_view key, const T& plain) : name(key), value(write(plain)) {}
    Member(std::string_view key, Value json) : name(key), value(std::move(json)) {}

    std::string_view name;
    mutable Value value;  ///< So that it can be moved out of a list.
  };

  Object() = default;
  Object(std::initializer_list<Member> members) {
    for (const Member& member : members) emplace(member.name, std::move(member.value));
  }
  explicit Object(Value json) : boost::json::object(std::move(json.as_object())) {}

  template <class T>
  void set(std::string_view name, const T& plain) {
    insert_or_assign(name, write(plain));
  }
  void update(Object more) {
    for (auto& member : more) insert_or_assign(member.key(), std::move(member.value()));
  }
};

}  // namespace topicconf::json
