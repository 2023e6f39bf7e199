// The jar, in a JVM that checks every JNI call. The scenarios are in lib/java/src/test.
#include "support/jvm.h"

#include "embedding/code_blocks.h"
#include "embedding/policies.h"
#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

std::string built(const std::string& name) {
  std::string path = program("../java/" + name);
  if (!std::filesystem::exists(path)) throw std::runtime_error(path + " is missing; run ./dev jar");
  return path;
}

class Jvm : public ClusterTest {
 protected:
  Jvm() { tree.create_topic("orders", retention_of("1234")); }

  /// `before` comes first on the class path.
  Words scenario(const std::string& name, const Words& options = {}, const std::string& before = {}) {
    return java(Words{"-Xcheck:jni", "-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                      "-XX:ErrorFile=" + dir / "crash", "-Djava.io.tmpdir=" + unpacked.path()} +
                    options + Words{"topicconf.kafka.Scenarios", name, ensemble},
                (before.empty() ? "" : before + ":") + built("topicconf.jar") + ":" + built("test-classes"));
  }
  Outcome passes(const Words& command) {
    Outcome outcome = run(command);
    EXPECT_EQ(outcome.exit, 0) << outcome.out << outcome.err;
    EXPECT_FALSE(has(outcome.out, "WARNING"));  // From -Xcheck:jni.
    EXPECT_TRUE(std::filesystem::is_empty(unpacked.path()));
    return outcome;
  }

  TempDir unpacked;
};

TEST_F(Jvm, AListenerFollowsChangesAndAnOpenAgentLetsTheJvmExit) {
  Process host(scenario("follow"));
  ASSERT_EVENTUALLY(host.out() == "INITIAL orders 604800000 1234\n") << host.out() << host.err();
  tree.alter("orders", retention_of("-1"));
  ASSERT_EVENTUALLY(has(host.out(), "CHANGED orders 1234 -1\n"));
  tree.delete_topic("orders");
  ASSERT_EVENTUALLY(has(host.out(), "DELETED orders -1 604800000\n"));
  host.close_input();
  EXPECT_EQ(host.wait(), 0) << host.out();
  EXPECT_TRUE(has(host.err(), "a listener failed on a change to orders"));
}

TEST_F(Jvm, TheLibrarysLogReachesSlf4jInUtf8) {
  tree.put_config("orders", retention_of("é😀"));
  EXPECT_TRUE(has(passes(scenario("configure", {"-Dorg.slf4j.simpleLogger.log.topicconf=warn",
                                                "-Dfile.encoding=UTF-8", "-Dstderr.encoding=UTF-8"}))
                      .err,
                  "é😀"));
}

TEST_F(Jvm, ReadsAreTypedAndMisuseThrows) {
  std::string replicas = "0:1";  // Longer than the first buffer that the JNI library tries.
  for (int partition = 1; partition < 100; ++partition) replicas += "," + std::to_string(partition) + ":1";
  tree.put_config("orders", {{"preallocate", "true"}, {"leader.replication.throttled.replicas", replicas}});
  EXPECT_EQ(passes(scenario("read")).out, replicas + "\n");
}

TEST_F(Jvm, ClosingRacesWithReadsAndListeners) { passes(scenario("race")); }

TEST_F(Jvm, AThousandOpensAndClosesLeakNothing) { passes(scenario("cycle")); }

TEST_F(Jvm, BothHooksShareOneAgent) {
  tree.put(kPolicyZnode, kEnforcingPolicy);
  passes(scenario("share", {"-Dstate.dir=" + dir / "state"}));
}

TEST_F(Jvm, ALibraryThatCannotLoadIsAPlainError) {
  const auto refusal = [&](const Words& options, const std::string& before = {}) {
    const std::string said = passes(scenario("configure", options, before)).out;
    EXPECT_TRUE(has(
        said, "ConfigException: topicconf.kafka.ClusterPolicy: topicconf cannot load its native library"));
    return said;
  };
  EXPECT_TRUE(has(refusal({"-Dos.arch=vax"}), "this jar has none for Linux-vax"));
  EXPECT_TRUE(has(refusal({"-Dtopicconf.native.dir=" + dir / "absent"}), "name a writable directory"));

  // As on a host that lacks one of the packages.
  const Outcome made = run({"sh", "-ec", R"(
      cd "$0"; mkdir -p topicconf/kafka/Linux-other-glibc
      echo 'int f(void) { return 0; }' > f.c
      cc -shared f.c -o libabsent.so
      cc -shared f.c -o topicconf/kafka/Linux-other-glibc/libtopicconf-jni.so -L. -Wl,--no-as-needed -labsent
      rm libabsent.so)",
                            dir.path()});
  ASSERT_EQ(made.exit, 0) << made.err;
  const std::string said = refusal({"-Dos.arch=other"}, dir.path());
  EXPECT_TRUE(has(said, "libabsent.so"));
  EXPECT_TRUE(has(said, "the libraries that it was built with"));

  // This JVM only has musl's loader mapped, which is the sign that the jar goes by.
  EXPECT_TRUE(has(refusal({"-Dmap.first=/lib/ld-musl-x86_64.so.1"}),
                  "-musl; run the broker on x86-64 Linux with glibc"));
}

TEST_F(Jvm, TheNativeLibraryShowsOneSymbolAndTheGuideCompiles) {
  EXPECT_EQ(
      run({"nm", "--dynamic", "--defined-only", "-j", program("../lib/java/native/libtopicconf-jni.so")}).out,
      "JNI_OnLoad\n");
  passes({"javac", "--release", "8", "-cp", built("topicconf.jar"),
          dir.write("Tiering.java", code_blocks("c-api.md", "java").at(0))});
}

}  // namespace
}  // namespace topicconf::testing
