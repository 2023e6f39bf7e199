// Carries text, snapshots, errors and callbacks between the C API and Native.java.
//
// Text crosses as arrays of UTF-8 bytes: JNI's own strings are a dialect of it, and reject what znodes may
// hold.
#pragma once

#include <jni.h>

#include <bit>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <topicconf/result.h>
#include <topicconf/settings.h>
#include <topicconf/topicconf.h>

#include "c/boundary.h"
#include "model/observation.h"

namespace topicconf::jni {

/// Thrown to unwind to the native method's edge when a Java exception is pending.
struct Pending {};

/// Finds what we call in Native.java, and returns that class.
jclass bind(JavaVM* vm, JNIEnv* env);

/// Leaves a TopicconfException pending, unless another exception already is.
void raise(JNIEnv* env, topicconf_code code, std::string_view message) noexcept;

/// Raises the error, if there is one.
void check(JNIEnv* env, const Result<void>& result);

/// Calls a function of the C API, with its last argument supplied, and raises its error.
template <class Function, class... Arguments>
void call(JNIEnv* env, Function function, Arguments... arguments) {
  topicconf_error error;
  if (const topicconf_code code = function(arguments..., &error); code != TOPICCONF_OK) {
    raise(env, code, error.message);
    throw Pending();
  }
}

/// Every native method runs inside this, so that no C++ exception meets the JVM's frames.
template <class Body>
auto at_edge(JNIEnv* env, Body body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (const Pending&) {
    return decltype(body())();
  } catch (const std::exception& exception) {
    raise(env, TOPICCONF_INTERNAL, exception.what());
    return decltype(body())();
  }
}

/// Copies of a native method's arguments, valid while this lives. Null stays null, for the C API to judge.
class Arguments {
 public:
  explicit Arguments(JNIEnv* env) : env_(env) {}
  const char* text(jbyteArray bytes);
  /// From keys and values in turn.
  std::vector<topicconf_property> properties(jobjectArray pairs);
  /// The same, as the library takes them behind the C API.
  c::Properties by_name(jobjectArray pairs);

 private:
  JNIEnv* env_;
  std::deque<std::string> texts_;
};

template <class Object>
Object* from_java(jlong address) {
  return std::bit_cast<Object*>(static_cast<std::intptr_t>(address));
}
inline jlong to_java(void* object) { return reinterpret_cast<std::intptr_t>(object); }

/// What the JVM calls in place of a native method's function: it drops the class, and adds `at_edge`.
template <auto Function>
struct Entry;

template <class Returned, class... Parameters, Returned (*Function)(JNIEnv*, Parameters...)>
struct Entry<Function> {
  static Returned enter(JNIEnv* env, jclass /*native*/, Parameters... arguments) noexcept {
    return at_edge(env, [&] { return Function(env, arguments...); });
  }
};

template <auto Function>
JNINativeMethod method(const char* name, const char* signature) {
  return {const_cast<char*>(name), const_cast<char*>(signature),
          reinterpret_cast<void*>(&Entry<Function>::enter)};
}
// Each is in the file of its name.
std::vector<JNINativeMethod> guard_methods();
std::vector<JNINativeMethod> request_methods();

/// For what JNI returns: null means that it has thrown.
template <class Pointer>
Pointer made(Pointer pointer) {
  if (pointer == nullptr) throw Pending();
  return pointer;
}

/// Attaches this thread if it is one of the library's. Null if the JVM is going away, or has no room.
JNIEnv* this_thread_env();

using GlobalReference = std::shared_ptr<std::remove_pointer_t<jobject>>;
/// Any thread may drop the result.
GlobalReference keep(JNIEnv* env, jobject object);

/// Clears the pending exception, and says what it was.
std::string take_exception(JNIEnv* env);

/// Converts each element, which is an `Element`, and frees its local reference.
template <class Element, class Convert>
auto to_vector(JNIEnv* env, jobjectArray array, Convert convert) {
  std::vector<std::invoke_result_t<Convert, JNIEnv*, Element>> items;
  for (jsize index = 0; index < env->GetArrayLength(array); ++index) {
    jobject element = env->GetObjectArrayElement(array, index);
    items.push_back(convert(env, static_cast<Element>(element)));
    env->DeleteLocalRef(element);
  }
  return items;
}

std::string to_text(JNIEnv* env, jbyteArray bytes);
/// From keys and values in turn, of which none is null; and back.
Settings to_settings(JNIEnv* env, jobjectArray pairs);
jobjectArray to_pairs(JNIEnv* env, const Settings& settings);
/// From its fields, in order.
model::Stamp to_stamp(JNIEnv* env, jlongArray fields);
jbyteArray to_bytes(JNIEnv* env, std::string_view text);
jobject to_snapshot(JNIEnv* env, const topicconf_snapshot* snapshot);

/// Callbacks for the C API. The second one's context is a global reference to a Consumer.
void forward_log(void* context, topicconf_log_level level, const char* line) noexcept;
void forward_change(void* context, topicconf_change change, const topicconf_snapshot* before,
                    const topicconf_snapshot* after) noexcept;

}  // namespace topicconf::jni
