// The native methods behind Agent.java. Each is one call of the library; Agent.java keeps the pointers valid.
#include <cstdint>
#include <memory>
#include <vector>

#include "c/inside_kafka.h"
#include "c/objects.h"
#include "jvm.h"

namespace topicconf::jni {
namespace {

struct Listening {
  GlobalReference listener;
  std::unique_ptr<topicconf_subscription> subscription;  ///< Last, so that it ends first.
};

jlong open_agent(JNIEnv* env, jobjectArray pairs) {
  Arguments arguments(env);
  const std::vector<topicconf_property> properties = arguments.properties(pairs);
  topicconf_agent* agent = nullptr;
  call(env, topicconf_open, properties.data(), properties.size(), forward_log, nullptr, &agent);
  return to_java(agent);
}

void close_agent(JNIEnv* /*env*/, jlong agent) { topicconf_close(from_java<topicconf_agent>(agent)); }

void await_sync(JNIEnv* env, jlong agent, jint timeout_ms) {
  call(env, topicconf_wait_until_in_sync, from_java<topicconf_agent>(agent),
       static_cast<std::uint32_t>(timeout_ms));
}

void refresh(JNIEnv* env, jlong agent, jbyteArray name, jint timeout_ms) {
  call(env, topicconf_refresh, from_java<topicconf_agent>(agent), Arguments(env).text(name),
       static_cast<std::uint32_t>(timeout_ms));
}

jobject snapshot(JNIEnv* env, jlong agent, jbyteArray name) {
  topicconf_topic* topic = nullptr;
  call(env, topicconf_topic_open, from_java<topicconf_agent>(agent), Arguments(env).text(name), &topic);
  const std::unique_ptr<topicconf_topic, void (*)(topicconf_topic*)> owner(topic, topicconf_topic_close);
  return to_snapshot(env, topicconf_topic_current(topic));
}

jbyteArray key_name(JNIEnv* env, jint index) {
  const char* name = topicconf_key_at(static_cast<std::size_t>(index), nullptr);
  return name == nullptr ? nullptr : to_bytes(env, name);
}

jint key_type(JNIEnv* /*env*/, jint index) {
  topicconf_type type = TOPICCONF_STRING;
  topicconf_key_at(static_cast<std::size_t>(index), &type);
  return static_cast<jint>(type);
}

void unsubscribe(JNIEnv* /*env*/, jlong listening) { delete from_java<Listening>(listening); }

jlong subscribe(JNIEnv* env, jlong agent, jbyteArray name, jobject listener) {
  auto listening = std::make_unique<Listening>(Listening{keep(env, listener), nullptr});
  topicconf_subscription* subscription = nullptr;
  call(env, topicconf_subscribe, from_java<topicconf_agent>(agent), Arguments(env).text(name), forward_change,
       listening->listener.get(), &subscription);
  listening->subscription.reset(subscription);
  return to_java(listening.release());
}

void check_create(JNIEnv* env, jlong agent, jbyteArray name, jint partitions, jint replicas,
                  jobjectArray pairs, jobjectArray defaults) {
  Arguments arguments(env);
  check(env, c::check_create(from_java<topicconf_agent>(agent)->agent, arguments.text(name), partitions,
                             replicas, arguments.by_name(pairs), to_settings(env, defaults)));
}

void check_defaults(JNIEnv* env, jlong agent, jbyteArray name, jobjectArray pairs, jboolean replaces) {
  Arguments arguments(env);
  check(env, c::check_defaults(from_java<topicconf_agent>(agent)->agent, arguments.text(name),
                               arguments.by_name(pairs), replaces != 0));
}

void check_alter(JNIEnv* env, jlong agent, jbyteArray name, jobjectArray pairs, jboolean replaces,
                 jobjectArray defaults) {
  Arguments arguments(env);
  check(env, c::check_alter(from_java<topicconf_agent>(agent)->agent, arguments.text(name),
                            arguments.by_name(pairs), replaces != 0, to_settings(env, defaults)));
}

}  // namespace

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  std::vector<JNINativeMethod> methods = {
      method<open_agent>("open", "([[B)J"),
      method<close_agent>("close", "(J)V"),
      method<await_sync>("awaitSync", "(JI)V"),
      method<refresh>("refresh", "(J[BI)V"),
      method<snapshot>("snapshot", "(J[B)Ltopicconf/kafka/Snapshot;"),
      method<key_name>("keyName", "(I)[B"),
      method<key_type>("keyType", "(I)I"),
      method<subscribe>("subscribe", "(J[BLjava/util/function/Consumer;)J"),
      method<unsubscribe>("unsubscribe", "(J)V"),
      method<check_create>("checkCreate", "(J[BII[[B[[B)V"),
      method<check_alter>("checkAlter", "(J[B[[BZ[[B)V"),
      method<check_defaults>("checkDefaults", "(J[B[[BZ)V"),
  };
  const bool bound = at_edge(env, [&] {
    for (const auto& more : {guard_methods(), request_methods()})
      methods.insert(methods.end(), more.begin(), more.end());
    return env->RegisterNatives(bind(vm, env), methods.data(), static_cast<jint>(methods.size())) == JNI_OK;
  });
  return bound ? JNI_VERSION_1_8 : JNI_ERR;
}

}  // namespace topicconf::jni
