#include <topicconf/credentials.h>
#include <topicconf/properties.h>
#include <topicconf/server_properties.h>

#include "support/expect.h"
#include "support/temp_dir.h"

namespace topicconf::testing {
namespace {

using namespace std::string_literals;

Settings parse(std::string_view text) { return to_settings(must(parse_properties(text, "file"))); }

Result<ServerProperties> server(std::string_view bytes) {
  TempDir dir;
  return ServerProperties::read(dir.write("server.properties", bytes));
}

TEST(Properties, SeparatorsCommentsAndBlanks) {
  EXPECT_EQ(parse("a=1\n b : 2\r\nc 3\rd\t=\t4 \n#e=5\n  !f=6\n\ng\nh==7\na=8"),
            (Settings{{"a", "8"}, {"b", "2"}, {"c", "3"}, {"d", "4 "}, {"g", ""}, {"h", "=7"}}));
}

TEST(Properties, Continuations) {
  EXPECT_EQ(parse("a=1,\\\r\n    2\nb=x\\\\\nc=y\\\n#z\n# note\\\nd=4\ne=\\\n\nf=6\\"),
            (Settings{{"a", "1,2"}, {"b", "x\\"}, {"c", "y#z"}, {"d", "4"}, {"e", ""}, {"f", "6"}}));
}

TEST(Properties, Escapes) {
  EXPECT_EQ(parse(R"(k\ e\=y=\ \t\q\u00e9\uD83D\uDE00\uD83D)"), (Settings{{"k e=y", " \tqé😀\uFFFD"}}));
}

TEST(Properties, ABadEscapeNamesItsLineAndKeepsItsSecret) {
  const auto result = parse_properties("a=1\\\n  2\npassword=hunter2\\user", "server.properties");
  EXPECT_TRUE(fails(result, ErrorCode::kInvalidArgument, "server.properties:3"));
  EXPECT_FALSE(has(result.error().message(), "hunter2"));
}

TEST(TextFile, ReadsAlikeHoweverItWasSaved) {
  TempDir dir;
  for (const std::string& bytes : {"k=é"s, "\xEF\xBB\xBFk=é\r\n"s, "k=\xE9"s, "\xFF\xFEk\0=\0\xE9\0"s,
                                   "\xFE\xFF\0k\0=\0\xE9"s, "k\0=\0\xE9\0"s, "k=é\r\n\x1A"s}) {
    EXPECT_EQ(to_settings(must(read_properties(dir.write("file", bytes)))), (Settings{{"k", "é"}}));
  }
}

TEST(TextFile, RefusesWhatIsNoText) {
  TempDir dir;
  EXPECT_TRUE(fails(read_text_file(dir / "none"), ErrorCode::kNotFound, "none"));
  EXPECT_TRUE(fails(read_text_file(dir.path()), ErrorCode::kInvalidArgument, "directory"));
  EXPECT_TRUE(fails(read_text_file(dir.write("binary", "ab\0\0cd"s)), ErrorCode::kInvalidArgument,
                    "not a text file"));
  EXPECT_TRUE(fails(read_text_file("/dev/zero"), ErrorCode::kInvalidArgument, "limit of 16 MiB"));
}

TEST(ServerProperties, KeepsOnlyWhatIsUsed) {
  const ServerProperties read =
      must(server("broker.id=3 \nzookeeper.connect=a:1,b:2/k\nlog.retention.hours=597\nssl.key.password=x\n"
                  "log.cleanup.policy=compact\nretention.ms=5\n"));
  EXPECT_EQ(read.broker_id, 3);
  EXPECT_EQ(read.zookeeper_connect, "a:1,b:2/k");
  EXPECT_EQ(read.defaults, (Settings{{"retention.ms", "2149200000"}, {"cleanup.policy", "compact"}}));
  EXPECT_EQ(must(server("broker.id=-1")).broker_id, std::nullopt);
}

TEST(ServerProperties, TheFinestUnitWinsAndNegativeIsUnlimited) {
  EXPECT_EQ(must(server("log.retention.minutes=2\nlog.retention.hours=1")).defaults.at("retention.ms"),
            "120000");
  EXPECT_EQ(must(server("log.retention.hours=0\nlog.retention.ms=5")).defaults.at("retention.ms"), "5");
  EXPECT_EQ(must(server("log.retention.hours=-7")).defaults.at("retention.ms"), "-1");
}

TEST(ServerProperties, ErrorsNameTheLine) {
  constexpr ErrorCode kBad = ErrorCode::kInvalidArgument;
  EXPECT_TRUE(
      fails(server("\nlog.retention.hours=168 # a week"), kBad, "server.properties:2: log.retention.hours"));
  EXPECT_TRUE(fails(server("log.retention.hours=1\n\nlog.retention.hours=0"), kBad, "server.properties:3"));
  EXPECT_TRUE(fails(server("log.roll.hours=2147483648"), kBad, "server.properties:1"));
  EXPECT_TRUE(fails(server(""), kBad, "has no settings at all"));
  EXPECT_TRUE(fails(server("broker.id=one"), kBad, "server.properties:1: broker.id"));
  EXPECT_TRUE(fails(server("zookeeper.connect=a:b"), kBad, "server.properties:1: zookeeper.connect"));
  EXPECT_TRUE(fails(server("log.retention.hours\u00A0=9000"), kBad, "retype it as log.retention.hours"));
}

TEST(Properties, WhatIsWrittenReadsBack) {
  const Settings settings = {{"#a b=c:", " =x\\ "}, {"é", "😀\n\r\t"}, {"", ""}, {"plain", "0:1,1:2"}};
  EXPECT_EQ(parse(format_properties(settings)), settings);
  EXPECT_TRUE(has(format_properties(settings), "\nplain=0:1,1:2\n"));
}

TEST(Jaas, ReadsTheClientSection) {
  TempDir dir;
  const auto read = [&](const std::string& text) {
    return SaslLogin::read_jaas(dir.write("jaas.conf", text));
  };
  const SaslLogin login = must(
      read("KafkaClient { x required username=\"no\" password=\"no\"; };\r\n/* Client { */ // note\r\n"
           "Client{\r\n a.DigestLoginModule required\r\n username=kafka password = \"a\\\"b;//}\";\r\n};"));
  EXPECT_EQ(login.user + " " + login.password, "kafka a\"b;//}");
  constexpr ErrorCode kBad = ErrorCode::kInvalidArgument;
  EXPECT_TRUE(fails(read("Server { };"), kBad, "no Client section"));
  EXPECT_TRUE(fails(read("\nClient { com.sun.security.auth.module.Krb5LoginModule required; };"), kBad,
                    "jaas.conf:2: the Client section uses Kerberos"));
  EXPECT_TRUE(fails(read("Client { m required\n password=\"hunter2;\n};"), kBad,
                    "jaas.conf:2: a quote is not closed"));
  EXPECT_TRUE(fails(read("Client { m required username="), kBad, "lacks a username or a password"));
  EXPECT_TRUE(fails(read("Client { m required username=a password=\"${zk.password}\"; };"), kBad,
                    "takes its password from a property"));
  EXPECT_TRUE(fails(read("// to do"), kBad, "no JAAS section at all"));
  for (const char* second :
       {"Client m required username=a password=b; };", "Client { m required password=a{b}c; };"})
    EXPECT_TRUE(fails(read(std::string("KafkaServer { m required; };\n") + second), kBad,
                      "jaas.conf:2: this is not JAAS"));
  EXPECT_EQ(must(read(R"(Client { m required username=a password="b\tc"; };)")).password, "b\tc");
}

TEST(SecretFile, IsItsFirstLineHoweverItWasSaved) {
  const TempDir dir;
  const auto read = [&](std::string_view bytes) { return read_digest_file(dir.write("digest", bytes)); };
  for (const char* saved : {"ana:a b",
                            "\xEF\xBB\xBF"
                            "ana:a b\r\n",
                            "\n ana:a b \rnote\r"})
    EXPECT_EQ(must(read(saved)), "ana:a b");
  EXPECT_TRUE(fails(read({"a\0:\0b\0", 6}), ErrorCode::kInvalidArgument, "save it as UTF-8"));
  EXPECT_TRUE(fails(read(" \n"), ErrorCode::kInvalidArgument, "digest is empty"));
  for (const char* wrong : {"hunter2", ":hunter2"}) {
    EXPECT_TRUE(fails(read(wrong), ErrorCode::kInvalidArgument, "holds no credentials"));
    EXPECT_FALSE(has(read(wrong).error().message(), "hunter2"));
  }
}

TEST(BrokerId, AGeneratedOneIsReadFromALogDirectory) {
  const TempDir dir;
  const std::string file =
      dir.write("server.properties", "broker.id=-1\nlog.dirs=" + dir / "gone" + ", " + dir.path());
  EXPECT_EQ(must(ServerProperties::read(file)).broker_id, std::nullopt);
  dir.write("meta.properties", "version=0\nbroker.id=1001\n");
  EXPECT_EQ(must(ServerProperties::read(file)).broker_id, 1001);
  EXPECT_EQ(must(ServerProperties::read(dir.write("other", "node.id=3"))).broker_id, 3);
}

}  // namespace
}  // namespace topicconf::testing
