// Hosts that link the tarball's libraries.
#include "shipped/shipped.h"
#include "support/cluster_test.h"
#include "support/security.h"

namespace topicconf::testing {
namespace {

class DistHosts : public ClusterTest {
 protected:
  DistHosts() { tree.create_topic("orders", retention_of("1234")); }

  std::string sh(const std::string& script) {
    return output_of(
        "cd " + dir.path() + "\n" + script,
        {"PKG_CONFIG_PATH=" + unpacked() / "lib/pkgconfig", "CMAKE_PREFIX_PATH=" + unpacked().path(),
         "LIB=" + unpacked() / "lib", "SOURCE=" + source_file(""),
         "OLD=" + source_file("build/portable/toolchain/bin/x86_64-conda-linux-gnu")});
  }
};

TEST_F(DistHosts, AHostInCRunsOnOldGlibcWithEitherLibrary) {
  sh(R"($OLD-gcc -std=c99 $SOURCE/lib/examples/follow.c -c $(pkg-config --cflags topicconf)
        $OLD-gcc follow.o -o shared $(pkg-config --libs topicconf) -Wl,-rpath,$LIB
        $OLD-g++ follow.o -o static -static-libstdc++ -static-libgcc $LIB/libtopicconf.a -ldl -pthread)");
  for (const char* kind : {"shared", "static"}) {
    tree.put_config("orders", retention_of("1"));
    Process host(on_old_glibc() + Words{dir / kind, ensemble, "orders"});
    ASSERT_EVENTUALLY(host.out() == "orders: retention.ms=1\n" || !host.running());
    tree.alter("orders", retention_of("2"));
    ASSERT_EVENTUALLY(has(host.out(), "orders: retention.ms=2\n") || !host.running());
    host.close_input();
    EXPECT_EQ(host.wait(), 0) << host.err();
    EXPECT_EQ(host.out(), "orders: retention.ms=1\norders: retention.ms=2\n");
  }
}

// The worst that a host's own copies could be: each of their functions is there, and does something else.
TEST_F(DistHosts, AHostsOwnOpenSslAndSqliteDoNotClash) {
  SecuredZooKeeper secured({.certificate = "server", .login = SecuredZooKeeper::Login::kPassword});
  Tree plain(secured.server().address() + "/kafka");
  plain.init();
  plain.create_topic("orders", retention_of("1234"));
  dir.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
      project(host C CXX)
      find_package(topicconf 0.1 REQUIRED)
      add_library(code OBJECT $ENV{SOURCE}/tests/shipped/hosts/secured.cpp rival.c)
      target_link_libraries(code PRIVATE topicconf::topicconf)
      foreach(kind shared static)
        add_executable(${kind} $<TARGET_OBJECTS:code>)
        target_link_libraries(${kind} PRIVATE topicconf::${kind} -rdynamic)
      endforeach())");
  sh(R"({ echo '#include <stdlib.h>'
          nm --defined-only -j $LIB/libtopicconf.a | grep -E '^(sqlite3_|SSL_|EVP_|OPENSSL_|CRYPTO_|X509_|sasl_|zoo_)\w*$' |
            sort -u | sed 's/.*/void &(void) { abort(); }/'; } >rival.c
        cmake -G Ninja -B out && ninja -C out -j2)");
  for (const char* name : {" SSL_CTX_new(", " sqlite3_open_v2(", " sasl_client_init("})
    ASSERT_TRUE(has(read_file(dir / "rival.c"), name));

  // Nor does it read the host's settings for OpenSSL.
  const std::string foreign =
      dir.write("openssl.cnf", "openssl_conf=a\n[a]\nalg_section=b\n[b]\ndefault_properties=fips=yes\n");
  const std::string properties = dir.write(
      "server.properties", "zookeeper.connect=" + secured.tls_address() + "/kafka\n" + tls_properties("p12"));
  for (const std::string kind : {"shared", "static"}) {
    const Outcome outcome =
        run({dir / ("out/" + kind), properties, dir.write("jaas", digest_jaas()), dir / kind},
            {"OPENSSL_CONF=" + foreign});
    EXPECT_EQ(outcome.exit, 0) << kind << ": " << outcome.err;
    EXPECT_EQ(outcome.out, "1234\na subscriber failed: from the host\n");
    EXPECT_TRUE(read_file(dir / (kind + "/cache.db")).starts_with("SQLite format 3"));
  }
}

TEST_F(DistHosts, OnlyOurOwnSymbolsShow) {
  EXPECT_EQ(sh(R"(cd $LIB
      { nm --defined-only --extern-only -j libtopicconf{,-manifest}.a; nm --defined-only --dynamic -j libtopicconf{,-manifest}.so; } |
        sed -E '/^$|:$|^topicconf_|^_Z(T[ISV])?N[KRO]*9topicconf/d')"),
            "");
}

}  // namespace
}  // namespace topicconf::testing
