#include "jvm.h"

#include <array>
#include <cstddef>
#include <new>

#include "c/objects.h"

namespace topicconf::jni {
namespace {

/// Set once, as the library loads.
struct {
  JavaVM* vm;
  jclass native;
  jclass bytes;
  jmethodID fail;
  jmethodID log;
  jmethodID snapshot;
  jmethodID deliver;
  jmethodID describe;
} java;

jclass find_class(JNIEnv* env, const char* name) {
  return static_cast<jclass>(made(env->NewGlobalRef(made(env->FindClass(name)))));
}

/// Makes one of the library's threads known to the JVM until it ends; as a daemon, so that it never keeps a
/// JVM from exiting. Attaching also unblocks the signals that running Java needs.
class Attachment {
 public:
  Attachment() = default;
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    if (attached_) java.vm->DetachCurrentThread();
  }

  /// Null if the JVM is going away, or has no room.
  JNIEnv* env() {
    void* env = nullptr;
    if (java.vm->GetEnv(&env, JNI_VERSION_1_8) == JNI_EDETACHED) {
      JavaVMAttachArgs arguments{JNI_VERSION_1_8, const_cast<char*>("topicconf"), nullptr};
      attached_ = java.vm->AttachCurrentThreadAsDaemon(&env, &arguments) == JNI_OK;
    }
    return static_cast<JNIEnv*>(env);
  }

 private:
  bool attached_ = false;
};

/// Native.java catches and logs what a listener throws, so what is dropped here is a lack of memory.
template <class Body>
void call_back(Body body) noexcept {
  JNIEnv* env = this_thread_env();
  if (env == nullptr) return;
  // These threads never return to Java, so nothing else would free their local references.
  const bool framed = env->PushLocalFrame(16) == JNI_OK;
  if (framed) at_edge(env, [&] { body(env); });
  env->ExceptionClear();
  if (framed) env->PopLocalFrame(nullptr);
}

jobjectArray to_array(JNIEnv* env, const std::vector<std::string>& texts) {
  jobjectArray array = made(env->NewObjectArray(static_cast<jsize>(texts.size()), java.bytes, nullptr));
  jsize index = 0;
  for (const std::string& text : texts) {
    jbyteArray bytes = to_bytes(env, text);
    env->SetObjectArrayElement(array, index++, bytes);
    env->DeleteLocalRef(bytes);
  }
  return array;
}

}  // namespace

JNIEnv* this_thread_env() {
  thread_local Attachment attachment;
  return attachment.env();
}

GlobalReference keep(JNIEnv* env, jobject object) {
  jobject global = env->NewGlobalRef(object);
  if (global == nullptr) throw std::bad_alloc();
  return {global, [](jobject kept) {
            if (JNIEnv* last = this_thread_env()) last->DeleteGlobalRef(kept);
          }};
}

jclass bind(JavaVM* vm, JNIEnv* env) {
  java.vm = vm;
  java.native = find_class(env, "topicconf/kafka/Native");
  java.bytes = find_class(env, "[B");
  const auto method = [&](const char* name, const char* signature) {
    return made(env->GetStaticMethodID(java.native, name, signature));
  };
  java.fail = method("fail", "(I[B)V");
  java.log = method("log", "(I[B)V");
  java.describe = method("bytes", "(Ljava/lang/Object;)[B");
  java.snapshot = method("toSnapshot", "([BZZ[[B)Ltopicconf/kafka/Snapshot;");
  java.deliver = method(
      "deliver", "(Ljava/util/function/Consumer;ILtopicconf/kafka/Snapshot;Ltopicconf/kafka/Snapshot;)V");
  return java.native;
}

void raise(JNIEnv* env, topicconf_code code, std::string_view message) noexcept {
  if (env->ExceptionCheck() == JNI_TRUE) return;
  at_edge(env, [&] {
    env->CallStaticVoidMethod(java.native, java.fail, static_cast<jint>(code), to_bytes(env, message));
  });
}

void check(JNIEnv* env, const Result<void>& result) {
  call(env, [&](topicconf_error* error) { return c::conclude(error, result); });
}

std::string take_exception(JNIEnv* env) {
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  jobject text =
      thrown == nullptr ? nullptr : env->CallStaticObjectMethod(java.native, java.describe, thrown);
  env->ExceptionClear();
  return text == nullptr ? "the JVM is out of memory" : to_text(env, static_cast<jbyteArray>(text));
}

std::string to_text(JNIEnv* env, jbyteArray bytes) {
  const jsize length = env->GetArrayLength(bytes);
  std::string text(static_cast<std::size_t>(length), '\0');
  env->GetByteArrayRegion(bytes, 0, length, reinterpret_cast<jbyte*>(text.data()));
  return text;
}

Settings to_settings(JNIEnv* env, jobjectArray pairs) {
  const std::vector<std::string> texts = to_vector<jbyteArray>(env, pairs, to_text);
  Settings settings;
  for (std::size_t i = 0; i + 1 < texts.size(); i += 2) settings.emplace(texts[i], texts[i + 1]);
  return settings;
}

jobjectArray to_pairs(JNIEnv* env, const Settings& settings) {
  std::vector<std::string> texts;
  for (const auto& [key, value] : settings) texts.insert(texts.end(), {key, value});
  return to_array(env, texts);
}

c::Properties Arguments::by_name(jobjectArray pairs) {
  const std::vector<topicconf_property> list = properties(pairs);
  Result<c::Properties> named = c::to_properties(list.data(), list.size());
  if (!named) check(env_, named.error());
  return std::move(*named);
}

const char* Arguments::text(jbyteArray bytes) {
  if (bytes == nullptr) return nullptr;
  const std::string& text = texts_.emplace_back(to_text(env_, bytes));
  // C would see only what comes before it, while Kafka trims it off and uses the rest.
  if (text.find('\0') != std::string::npos) {
    raise(env_, TOPICCONF_INVALID_ARGUMENT, "a name or a value holds the character U+0000; remove it");
    throw Pending();
  }
  return text.c_str();
}

std::vector<topicconf_property> Arguments::properties(jobjectArray pairs) {
  const std::vector<const char*> texts =
      to_vector<jbyteArray>(env_, pairs, [this](JNIEnv* /*env*/, jbyteArray bytes) { return text(bytes); });
  std::vector<topicconf_property> properties;
  for (std::size_t i = 0; i + 1 < texts.size(); i += 2) properties.push_back({texts[i], texts[i + 1]});
  return properties;
}

model::Stamp to_stamp(JNIEnv* env, jlongArray fields) {
  std::array<jlong, 4> stamp{};
  env->GetLongArrayRegion(fields, 0, stamp.size(), stamp.data());
  return {stamp[0], stamp[1], stamp[2], static_cast<std::int32_t>(stamp[3])};
}

jbyteArray to_bytes(JNIEnv* env, std::string_view text) {
  const auto length = static_cast<jsize>(text.size());
  jbyteArray bytes = made(env->NewByteArray(length));
  env->SetByteArrayRegion(bytes, 0, length, reinterpret_cast<const jbyte*>(text.data()));
  return bytes;
}

jobject to_snapshot(JNIEnv* env, const topicconf_snapshot* snapshot) {
  std::vector<std::string> texts;
  for (const KeySpec& key : builtin_keys())
    texts.push_back(snapshot->snapshot.get(BuiltinKey<std::string>{texts.size(), key.name}));
  jobjectArray values = to_array(env, texts);
  jobject copy = env->CallStaticObjectMethod(
      java.native, java.snapshot, to_bytes(env, topicconf_snapshot_name(snapshot)),
      topicconf_snapshot_exists(snapshot), topicconf_snapshot_trusted(snapshot), values);
  if (env->ExceptionCheck() == JNI_TRUE) throw Pending();
  return copy;
}

void forward_log(void* /*context*/, topicconf_log_level level, const char* line) noexcept {
  call_back([&](JNIEnv* env) {
    env->CallStaticVoidMethod(java.native, java.log, static_cast<jint>(level), to_bytes(env, line));
  });
}

void forward_change(void* context, topicconf_change change, const topicconf_snapshot* before,
                    const topicconf_snapshot* after) noexcept {
  call_back([&](JNIEnv* env) {
    env->CallStaticVoidMethod(java.native, java.deliver, static_cast<jobject>(context),
                              static_cast<jint>(change), to_snapshot(env, before), to_snapshot(env, after));
  });
}

}  // namespace topicconf::jni
