#include "java_broker.h"

#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

#include "jvm.h"

namespace topicconf::jni {
namespace {

jmethodID method_of(JNIEnv* env, jobject object, const char* name, const char* signature) {
  return made(env->GetMethodID(env->GetObjectClass(object), name, signature));
}

/// Frees the local references that `body` makes, and turns what Java throws into a C++ exception.
template <class Body>
auto in_java(Body body) {
  JNIEnv* env = this_thread_env();
  if (env == nullptr) throw std::runtime_error("the JVM takes no more threads");
  if (env->PushLocalFrame(16) != JNI_OK) throw std::runtime_error(take_exception(env));
  const std::unique_ptr<JNIEnv, void (*)(JNIEnv*)> frame(
      env, [](JNIEnv* framed) { framed->PopLocalFrame(nullptr); });
  try {
    return body(env);
  } catch (const Pending&) {
    throw std::runtime_error(take_exception(env));
  }
}

/// What a Java method has just returned, unless it threw.
template <class Returned>
Returned checked(JNIEnv* env, Returned returned) {
  if (env->ExceptionCheck() == JNI_TRUE) throw Pending();
  return returned;
}

template <class Returned, class... Arguments>
Returned invoke(JNIEnv* env, const GlobalReference& object, jmethodID method, Arguments... arguments) {
  return static_cast<Returned>(checked(env, env->CallObjectMethod(object.get(), method, arguments...)));
}

jbyteArray to_list(JNIEnv* env, const std::vector<std::string>& topics) {
  return to_bytes(env, fmt::to_string(fmt::join(topics, ",")));
}

/// As LiveOffsets.java writes it.
GroupProgress to_progress(JNIEnv* env, jbyteArray bytes) {
  const std::string text = to_text(env, bytes);
  const std::size_t end = text.find('\n');
  GroupProgress progress{.group = text.substr(end + 1)};
  std::istringstream words(text.substr(0, end));
  std::int64_t idle_ms = 0;
  words >> progress.topic >> progress.has_members >> idle_ms;
  progress.idle = std::chrono::milliseconds(idle_ms);
  for (GroupProgress::Offset offset; words >> offset.partition >> offset.next;)
    progress.offsets.push_back(offset);
  return progress;
}

class JavaBroker final : public guard::LiveBroker {
 public:
  JavaBroker(JNIEnv* env, jobject broker)
      : broker_(keep(env, broker)),
        apply_(method_of(env, broker, "apply", "([B[[B)[B")),
        defaults_version_(method_of(env, broker, "defaultsVersion", "()J")),
        changed_topics_(method_of(env, broker, "changedTopics", "()[[B")),
        overrides_(method_of(env, broker, "overrides", "([B)[[[B")),
        positions_(method_of(env, broker, "positions", "([B)[B")),
        groups_(method_of(env, broker, "groups", "([B)[[B")),
        reload_defaults_(method_of(env, broker, "reloadDefaults", "()V")),
        has_lost_its_listener_(method_of(env, broker, "hasLostItsListener", "()Z")) {}

  std::string apply(const std::string& topic, const Settings& overrides) override {
    return in_java([&](JNIEnv* env) {
      return to_text(
          env, invoke<jbyteArray>(env, broker_, apply_, to_bytes(env, topic), to_pairs(env, overrides)));
    });
  }

  std::int64_t defaults_version() override {
    return in_java(
        [&](JNIEnv* env) { return checked(env, env->CallLongMethod(broker_.get(), defaults_version_)); });
  }

  std::vector<std::string> changed_topics() override {
    return in_java([&](JNIEnv* env) {
      return to_vector<jbyteArray>(env, invoke<jobjectArray>(env, broker_, changed_topics_), to_text);
    });
  }

  std::vector<Settings> overrides(const std::string& topic) override {
    return in_java([&](JNIEnv* env) {
      return to_vector<jobjectArray>(
          env, invoke<jobjectArray>(env, broker_, overrides_, to_bytes(env, topic)), to_settings);
    });
  }

  std::vector<Position> positions(const std::vector<std::string>& topics) override {
    std::istringstream lines(in_java([&](JNIEnv* env) {
      return to_text(env, invoke<jbyteArray>(env, broker_, positions_, to_list(env, topics)));
    }));
    std::vector<Position> all;
    for (Position one; lines >> one.topic >> one.partition >> one.start >> one.end >> one.leads;)
      all.push_back(one);
    return all;
  }

  std::optional<std::vector<GroupProgress>> groups(const std::vector<std::string>& topics) override {
    return in_java([&](JNIEnv* env) {
      auto* found = invoke<jobjectArray>(env, broker_, groups_, to_list(env, topics));
      return found == nullptr ? std::nullopt : std::optional(to_vector<jbyteArray>(env, found, to_progress));
    });
  }

  void reload_defaults() override {
    in_java([&](JNIEnv* env) {
      env->CallVoidMethod(broker_.get(), reload_defaults_);
      return checked(env, true);
    });
  }

  bool has_lost_its_listener() override {
    return in_java([&](JNIEnv* env) {
      return checked(env, env->CallBooleanMethod(broker_.get(), has_lost_its_listener_)) == JNI_TRUE;
    });
  }

 private:
  GlobalReference broker_;
  jmethodID apply_;
  jmethodID defaults_version_;
  jmethodID changed_topics_;
  jmethodID overrides_;
  jmethodID positions_;
  jmethodID groups_;
  jmethodID reload_defaults_;
  jmethodID has_lost_its_listener_;
};

class JavaLogs final : public trash::LiveLogs {
 public:
  JavaLogs(JNIEnv* env, jobject logs)
      : logs_(keep(env, logs)),
        facts_(method_of(env, logs, "facts", "([BIZ)[[[B")),
        put_back_(method_of(env, logs, "putBack", "([BI[JJJJ)Z")),
        prefer_directory_(method_of(env, logs, "preferDirectory", "([BI[B)V")) {}

  std::optional<trash::LogFacts> facts(const std::string& topic, std::int32_t partition,
                                       bool settled) override {
    return in_java([&](JNIEnv* env) {
      auto* found = invoke<jobjectArray>(env, logs_, facts_, to_bytes(env, topic), partition, settled);
      return found == nullptr ? std::nullopt : std::optional(to_log_facts(env, found));
    });
  }

  bool put_back(const trash::LogFacts& seen, const std::vector<std::int64_t>& bases,
                std::int64_t start) override {
    return in_java([&](JNIEnv* env) {
      jlongArray array = made(env->NewLongArray(static_cast<jsize>(bases.size())));
      env->SetLongArrayRegion(array, 0, static_cast<jsize>(bases.size()), bases.data());
      return checked(env,
                     env->CallBooleanMethod(logs_.get(), put_back_, to_bytes(env, seen.topic), seen.partition,
                                            array, seen.first_base, seen.start, start)) == JNI_TRUE;
    });
  }

  void prefer_directory(const std::string& topic, std::int32_t partition,
                        const std::filesystem::path& directory) override {
    in_java([&](JNIEnv* env) {
      env->CallVoidMethod(logs_.get(), prefer_directory_, to_bytes(env, topic), partition,
                          to_bytes(env, directory.native()));
      return checked(env, true);
    });
  }

 private:
  GlobalReference logs_;
  jmethodID facts_;
  jmethodID put_back_;
  jmethodID prefer_directory_;
};

}  // namespace

trash::LogFacts to_log_facts(JNIEnv* env, jobjectArray facts) {
  const std::vector<Settings> parts = to_vector<jobjectArray>(env, facts, to_settings);
  const Settings& log = parts.at(0);
  const auto number = [&](const char* name) { return std::stoll(log.at(name)); };
  return {log.at("topic"),
          std::stoi(log.at("partition")),
          log.at("folder"),
          number("start"),
          number("first"),
          number("end"),
          number("bytes"),
          log.at("leads") == "true",
          log.contains("transactional"),
          parts.at(1),
          parts.at(2)};
}

std::unique_ptr<trash::LiveLogs> wrap_logs(JNIEnv* env, jobject logs) {
  return std::make_unique<JavaLogs>(env, logs);
}

std::unique_ptr<guard::LiveBroker> wrap_broker(JNIEnv* env, jobject broker) {
  return std::make_unique<JavaBroker>(env, broker);
}

std::function<std::string(const Settings&)> wrap_judge(JNIEnv* env, jobject judge) {
  return [kept = keep(env, judge),
          refusal = method_of(env, judge, "refusal", "([[B)[B")](const Settings& overrides) {
    try {
      return in_java([&](JNIEnv* now) {
        return to_text(now, invoke<jbyteArray>(now, kept, refusal, to_pairs(now, overrides)));
      });
    } catch (const std::runtime_error&) {
      return std::string();  // A config must never be written over because the JVM could not judge it.
    }
  };
}

}  // namespace topicconf::jni
