// What needs attention comes first, covers the cluster, and has a command that works as it is shown.
#include <fmt/core.h>

#include "browser/console_test.h"
#include "support/findings.h"
#include "support/log_files.h"

namespace topicconf::testing {
namespace {

class Attention : public Console {
 protected:
  /// In a shell that knows of no cluster.
  void run_shown(const std::string& selector) {
    const std::string command = browser.texts(selector).at(0);
    const Outcome outcome = paste_command(command);
    EXPECT_EQ(outcome.exit, 0) << command << "\n" << outcome.err;
  }
  /// Waits until the service is on the roster.
  std::unique_ptr<Daemon> beside(int broker) {
    const std::string id = std::to_string(broker);
    tree.add_broker(broker);
    std::filesystem::create_directories(dir / ("logs-" + id));
    const std::string file = dir.write(
        "server-" + id,
        fmt::format("zookeeper.connect={}\nbroker.id={}\nlog.dirs={}", ensemble, id, dir / ("logs-" + id)));
    auto service = std::make_unique<Daemon>(dir, Words{"--server-properties", file, "--id", "beside-" + id});
    if (!eventually([&] {
          return tree.exists(fmt::format("/topicconf/brokers/{0}.beside-{0}", id)) &&
                 tree.exists("/topicconf/agents/beside-" + id) &&
                 !tree.children("/topicconf/agents/beside-" + id).empty();
        }))
      throw std::runtime_error(service->err());
    return service;
  }
  [[nodiscard]] int top() const { return browser.evaluate("return Math.round(scrollY)").get<int>(); }
  void scroll_to(int place) {
    ASSERT_EVENTUALLY(browser.evaluate("scrollTo(0, arguments[0]); return history.state?.top", {place}) ==
                      place);
  }
};

TEST_F(Attention, ACutOfAnInheritedValueStaysInViewWithItsWayBack) {
  tree.create_topic("clicks");
  const auto service = beside(0);
  start();
  visit("/");
  ASSERT_SHOWS("#attention", "No loss was found in what could be checked.");
  tree.alter("clicks", retention_of("3600000"));
  ASSERT_SHOWS("#changes li.bad", "retention.ms from 7 days to 1 hour");
  for (int i = 0; i < 7; ++i) alter({{"flush.ms", std::to_string(i)}}, "ana", "");
  ASSERT_EVENTUALLY(!has(browser.texts("#changes li"), "clicks"));
  ASSERT_SHOWS("#attention li", "retention.ms from 7d to 1h");

  browser.click("#attention li a");
  ASSERT_SHOWS("h1", "clicks");
  ASSERT_SHOWS("#attention .command", "topicconf rollback clicks --before ");
  run_shown("#attention .command");
  ASSERT_SHOWS(kRetentionTile, "7 days");
  ASSERT_EVENTUALLY(browser.texts("#attention").empty());
}

TEST_F(Attention, AServiceWithNoBrokerShowsEveryBrokerAndLetsARetentionBeTried) {
  tree.create_topic("far", retention_of("-1"));
  tree.create_topic("_schemas");
  write_log(dir / "logs-1/orders-0", {{1'000'000, 1h}});
  write_log(dir / "logs-2/far-0", {{4'000'000, 100h}, {2'000'000, 50h}, {1'000'000, 0h}});
  tree.put("/brokers/topics/far", R"({"version":1,"partitions":{"0":[2]}})");
  const auto services = std::pair(beside(1), beside(2));
  start();
  visit("/");
  ASSERT_SHOWS("#largest header", "on broker 1, 2");
  EXPECT_EQ(browser.texts("#largest tbody th"), (Lines{"far", "orders"}));
  ASSERT_SHOWS("#attention li:first-child", "state is being deleted _schemas");
  ASSERT_SHOWS("#attention .warn", "Not checked: consumer groups");
  run_shown("#attention .command");
  ASSERT_EVENTUALLY(browser.texts("#attention li").empty()) << page_text();

  visit("/topics/far");
  ASSERT_SHOWS("#ages header", "7 MB on broker 2");
  ASSERT_TRUE(tab_to("#try"));
  browser.press(kRightKey + kRightKey);
  ASSERT_SHOWS("#forecast", "With 4 days: It frees about 4 MB.");
  ASSERT_SHOWS("#forecast", "The consumer groups are not known for broker 1, broker 2: no guard runs there");
  ASSERT_SHOWS("#forecast .command", "retention.ms=345600000");
  EXPECT_TRUE(browser.focused("#try"));

  browser.emulate(360, false);
  browser.touch("#try", 0.97);
  ASSERT_SHOWS("#forecast", "With 1 minute: It frees about 6 MB.");
  browser.touch(".plot", 0.2);
  ASSERT_SHOWS("#forecast", "With 3 days: It frees about 4 MB.");
  EXPECT_EQ(tree.get("/config/topics/far"), config_json(retention_of("-1")));
}

TEST_F(Attention, AVanishedTopicComesBeforeThoseDeletedOnPurposeAndLeavesOnceItIsBack) {
  write_log(dir / "logs-0/orders-0", {{1000, 1h}});
  const auto service = beside(0);
  ASSERT_EVENTUALLY(has(service->get("/v1/deleted?layouts=true").body, "orders"));
  for (int i = 0; i < 6; ++i) tree.create_topic(fmt::format("tmp{}", i));
  start();
  visit("/");
  ASSERT_SHOWS(".tile", "Topics 7");
  tree.delete_topic("orders");
  ASSERT_SHOWS("#deleted li", "vanished");
  for (int i = 0; i < 6; ++i) {
    const std::string topic = fmt::format("tmp{}", i);
    must(open_admin().delete_topics({topic}));
    ASSERT_EVENTUALLY(has(daemon->get("/v1/status").body, '"' + topic + '"'));
    tree.delete_topic(topic);
    tree.send(zk::remove("/admin/delete_topics/" + topic));
  }
  ASSERT_SHOWS("#deleted summary", "See all 7");
  EXPECT_TRUE(browser.texts("#deleted li").at(0).starts_with("orders"));
  ASSERT_EVENTUALLY(browser.texts("#attention li").size() == 1) << page_text();
  run_shown("#deleted .command");
  ASSERT_EVENTUALLY(!has(browser.texts("#deleted li, #attention li"), "orders")) << page_text();
}

TEST_F(Attention, FindingsAreUnknownUntilThePolicyIsReadAndForgettingTheTokenLocksAtOnce) {
  requests_may_fail = true;
  const Words flags = {"--state-dir", dir / "state", "--token-file", dir.write("token", "open-sesame")};
  launch(flags);
  ASSERT_EVENTUALLY(daemon->ready());
  EXPECT_EQ(daemon->stop(), 0);
  proxy.set(Proxy::Mode::kCut);
  launch(flags);
  visit("/");
  ASSERT_EVENTUALLY(browser.focused("#token"));
  browser.press("open-sesame" + kEnterKey);
  ASSERT_SHOWS(".tile", "Policy findings Unknown");
  ASSERT_SHOWS("#attention", "Not checked: cuts that only other agents have seen");

  EXPECT_EQ(daemon->stop(), 0);
  ASSERT_SHOWS("#health", "Unreachable");
  browser.click("#forget");
  ASSERT_SHOWS("#health", "Locked");
  EXPECT_FALSE(has(page_text(), "Policy findings"));
}

TEST_F(Attention, EachDamagedTopicHasItsOwnCommandAndTheBannerHidesNoFocus) {
  for (const char* topic : {"a", "b", "c", "d"}) tree.create_topic(topic, retention_of("-1"));
  start({"--restore-invalid=false"});
  for (const char* topic : {"a", "b", "c", "d"}) tree.alter(topic, retention_of("soon"));
  visit("/topics/d");
  ASSERT_SHOWS("#banner", "a, b, c and more");
  ASSERT_SHOWS("#attention .command", "--topic d");
  EXPECT_FALSE(has(page_text(), "`"));
  run_shown("#attention .command");
  ASSERT_SHOWS(".heading", "d valid");

  visit("/");
  ASSERT_SHOWS("#attention li", "damaged config c");
  EXPECT_EQ(browser.evaluate(R"(const link = document.querySelector("#attention a");
                                scrollTo(0, link.getBoundingClientRect().top + scrollY - 5);
                                link.focus();
                                return link.getBoundingClientRect().top >= document.getElementById("banner").getBoundingClientRect().bottom)"),
            true);
}

TEST_F(Attention, LongListsAreBoundedAndTheGravestFindingAndAMarkShowAmongTheTopics) {
  std::vector<TopicEdit> edits;
  edits.reserve(30);
  for (int i = 0; i < 120; ++i) tree.create_topic(fmt::format("log-{:03}", i), retention_of("-1"));
  for (int i = 0; i < 30; ++i)
    edits.push_back({.name = fmt::format("log-{:03}", i), .set = {{"flush.ms", "5"}}});
  tree.create_topic("zebra");
  tree.put(
      "/topicconf/policy",
      R"({"version":1,"rules":{"retention":{"severity":"warning"},"name":{"severity":"error","pattern":"[^z].*"}}})");
  start();
  ASSERT_EVENTUALLY(has(cli({"status"}).out, " live "));
  must(open_admin().alter_topics(edits, {.revert_after = 6h}));
  must(open_admin().delete_topics({"zebra"}));
  visit("/");
  ASSERT_SHOWS("#reverts summary", "See all 30");
  EXPECT_LT(browser.evaluate("return document.getElementById('reverts').offsetHeight"), 500);
  browser.click("#reverts summary");
  ASSERT_EVENTUALLY(browser.texts("#reverts li").size() == 30);

  browser.click("#findings footer > a");
  ASSERT_SHOWS("#topics tbody tr:first-child", "zebra valid marked for deletion policy: name");
  browser.click("#topics tbody a");
  ASSERT_SHOWS(".heading", "marked for deletion");
  browser.back();
  browser.back();
  ASSERT_EVENTUALLY(browser.texts("#reverts li").size() == 30 && browser.focused("#findings footer > a") &&
                    top() > 0);
}

TEST_F(Attention, ThePlaceIsKeptThroughAReloadAndFromTheNextPage) {
  for (int i = 0; i < 60; ++i) tree.create_topic(fmt::format("log-{:03}", i));
  start();
  visit("/topics");
  ASSERT_SHOWS("#range", "1–50");
  scroll_to(700);
  browser.reload();
  ASSERT_EVENTUALLY(top() == 700) << top();

  browser.click("#next");
  ASSERT_SHOWS("#range", "51–61");
  browser.back();
  ASSERT_SHOWS("#range", "1–50");
  ASSERT_EVENTUALLY(top() > 700 && browser.focused("#next")) << top();
}

TEST_F(Attention, TheHistoryHasFiltersAndPagesAndTheTrashSaysWhenThereIsNone) {
  start();
  alter(retention_of("3600000"), "ana", "");
  for (int i = 0; i < 31; ++i) alter({{"flush.ms", std::to_string(i)}}, "ben", "");
  visit("/");
  browser.click("#to-history");
  ASSERT_EVENTUALLY(browser.texts("#changes li").size() == 30);
  browser.click("#older");
  ASSERT_EVENTUALLY(browser.texts("#changes li").size() == 2);
  browser.click("#filters [value='true']");
  ASSERT_EVENTUALLY(browser.texts("#changes li").size() == 1);
  ASSERT_SHOWS("#changes li", "orders cut by ana");
  browser.click("#filters [name='author']");
  browser.press("ben");
  ASSERT_SHOWS("#changes", "No change matches.");
  browser.reload();
  ASSERT_SHOWS("#changes", "No change matches.");

  browser.click("#to-trash");
  ASSERT_SHOWS("#trash", "No guard answered, and only guards keep a trash.");
}

}  // namespace
}  // namespace topicconf::testing
