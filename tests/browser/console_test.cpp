#include "browser/console_test.h"

#include <fmt/core.h>

#include <topicconf/report.h>

#include "support/log_files.h"

namespace topicconf::testing {
namespace {

TEST_F(Console, TheOverviewShowsWhatIsWrong) {
  tree.create_topic("audit", retention_of("-1"));
  tree.create_topic("broken", retention_of("soon"));
  tree.put("/topicconf/policy", R"({"version":1,"rules":{"retention":{"severity":"error"}}})");
  start();
  visit("/");
  ASSERT_SHOWS("#health", "In sync");
  ASSERT_SHOWS(".tile", "Topics 3");
  ASSERT_SHOWS("#invalid li", "broken No good config is known. untrusted");
  ASSERT_SHOWS("#banner",
               "Critical: a damaged config can harm Kafka’s brokers. Each topic’s page has the command that "
               "mends it: broken");
  ASSERT_SHOWS("#attention li", "damaged config broken the config of broken is unusable");
  ASSERT_SHOWS("#findings li", "error audit retention retention.ms is unlimited");
  ASSERT_SHOWS("#agents tbody tr", "live none 1 topic");
  browser.click("#invalid header a");
  ASSERT_LISTS("broken");
  browser.click("#topics tbody a");
  ASSERT_SHOWS("#view .notice", "These values are only defaults.");
  ASSERT_SHOWS("#agents li", "rejected it");
}

TEST_F(Console, ShowsTheLargestTopicsTheirDataByAgeAndTheirReverts) {
  write_log(dir / "logs/orders-0", {{3'000'000'000, 100h}, {1'000'000'000, 50h}, {500'000'000, 1h}});
  write_log(dir / "logs/small-0", {{1000, 1h}});
  start({"--log-dirs", dir / "logs," + dir / "absent", "--broker-id", "1"});
  visit("/");
  ASSERT_SHOWS("#largest header", "on broker 1");
  EXPECT_EQ(browser.texts("#largest tbody th"), (Lines{"orders", "small"}));
  ASSERT_SHOWS("#largest tbody tr", "4.5 GB 4.2 days");
  ASSERT_SHOWS("#largest .warn", "/absent");

  const auto past_retention = [this] {
    return browser.evaluate(
        "return [...document.querySelectorAll('#ages .past span')].filter((bar) => bar.offsetHeight > "
        "0).length");
  };
  browser.click("#largest tbody a");
  ASSERT_SHOWS("#ages .limit span", "retention");
  EXPECT_EQ(past_retention(), 1);
  ASSERT_EVENTUALLY(has(cli({"status"}).out, " live "));
  must(open_admin().alter_topics({{.name = "orders", .set = retention_of("86400000")}},
                                 {.revert_after = 6h, .author = "ana", .allow_data_loss = true}));
  ASSERT_SHOWS("#reverts li", "by ana retention.ms goes from 1 day back to 3 days in 6 hours");
  ASSERT_SHOWS("#changes li", "temporary, for 6h");
  ASSERT_EVENTUALLY(past_retention() == 2);
}

TEST_F(Console, ATopicsLinkAnswersWhatWhereWhoAndWhetherLive) {
  tree.put("/config/brokers/<default>", config_json({{"log.retention.bytes", "10737418240"}}));
  tree.add_broker(7);
  start();
  visit("/topics/orders");
  ASSERT_SHOWS(kRetentionTile, "3 days");
  EXPECT_EQ(browser.texts(".layers [aria-current]"), (Lines{"Topic", "Cluster", "Built-in"}));
  ASSERT_SHOWS("[data-key='retention.bytes']", "10 GiB");
  ASSERT_SHOWS("[data-key='cleanup.policy']", "Assumed");

  alter(retention_of("129600000"), "ops", "backfill");
  ASSERT_SHOWS(kRetentionTile, "36 hours");
  ASSERT_SHOWS(kRetentionTile, "Set on this topic by ops");
  ASSERT_SHOWS("#changes li",
               "backfill retention.ms from 3 days to 36 hours retention.ms 3 days retention.ms 36 hours");
  ASSERT_SHOWS("#agents li", "has it");
  ASSERT_SHOWS("#agents", "cannot acknowledge them: broker 7");

  requests_may_fail = true;
  tree.delete_topic("orders");
  ASSERT_SHOWS("#view .notice", "Topic 'orders' does not exist");
  ASSERT_SHOWS("#changes li", "deleted");
}

TEST_F(Console, ShowsDefaultsGapsDeletedTopicsAndExactValues) {
  tree.create_topic("lost");
  start();
  tree.put("/config/brokers/<default>", config_json({{"log.retention.bytes", "1024"}}));
  tree.add_entry(v2_entry("brokers/<default>"));
  for (const char* bytes : {"2000010", "2000011"}) alter({{"max.message.bytes", bytes}}, "ana", "");
  for (int i = 0; i < 2; ++i) tree.put_config("lost", {});
  tree.add_entry(v2_entry("topics/lost"));
  ASSERT_EVENTUALLY(has(daemon->get("/v1/history?everything=true").body, "gap"));
  tree.delete_topic("lost");
  visit("/");
  ASSERT_SHOWS("#deleted li", "lost just now topicconf restore");
  ASSERT_SHOWS("#deleted li", "vanished");
  ASSERT_SHOWS("#changes li", "lost gap");
  visit("/topics/orders");
  ASSERT_SHOWS("#changes li", "max.message.bytes 2000010 max.message.bytes 2000011");
  ASSERT_SHOWS("#changes li", "cluster defaults: cut just now retention.bytes from unlimited to 1 KiB");
}

TEST_F(Console, PutsTheGravestFindingFirstAndKeepsTheReadersPlace) {
  for (int i = 0; i < 120; ++i) tree.create_topic(fmt::format("log-{:03}", i), retention_of("-1"));
  tree.create_topic("zebra");
  tree.put(
      "/topicconf/policy",
      R"({"version":1,"rules":{"retention":{"severity":"warning"},"name":{"severity":"error","pattern":"[^z].*"}}})");
  start();
  visit("/");
  ASSERT_SHOWS("#findings li:first-child", "error zebra");
  browser.click("#findings footer .line a");
  ASSERT_LISTS("zebra");

  const auto top = [this] { return browser.evaluate("return Math.round(scrollY)").get<int>(); };
  const std::string link = "a[href='#/topics/log-090']";
  visit("/topics");
  ASSERT_SHOWS("#range", "1–50");
  browser.evaluate("document.querySelector('#topics tbody tr:last-child a').focus()");
  ASSERT_TRUE(tab_to("#next"));
  browser.press(kEnterKey);
  ASSERT_SHOWS("#range", "51–100");
  EXPECT_TRUE(browser.focused("#next") && top() > 0);

  browser.evaluate("document.querySelector(arguments[0]).focus()", {link});
  tree.create_topic("first");
  ASSERT_SHOWS("#range", "of 123");
  ASSERT_TRUE(browser.focused(link)) << "the row has moved down, and is still the same link";
  const int before = top();
  browser.press(kEnterKey);
  ASSERT_SHOWS("h1", "log-090");
  browser.back();
  ASSERT_EVENTUALLY(browser.focused(link) && top() == before) << top() << " " << before;
}

TEST_F(Console, AgreesWithItselfWhileZooKeeperHangsAndDatesAStaleCache) {
  requests_may_fail = true;
  const Words flags = {"--state-dir", dir / "state", "--session-timeout", "40s"};
  start(flags);
  browser.emulate(360, false);
  visit("/");
  ASSERT_SHOWS("#health", "In sync");
  proxy.set(Proxy::Mode::kSilent);
  ASSERT_SHOWS("#agents", "cannot be read");
  EXPECT_FALSE(has(browser.texts("#health"), "In sync"));

  proxy.set(Proxy::Mode::kCut);
  EXPECT_EQ(daemon->stop(), 0);
  const std::string stopped = format_time(std::chrono::system_clock::now());
  launch(flags);
  EXPECT_LE(daemon->get("/v1/status").json()["stale_since"], stopped);
  ASSERT_SHOWS("#banner", "out of sync with ZooKeeper since");
  EXPECT_EQ(browser.texts("#agent"), Lines{"agent one"});
  EXPECT_LT(browser.evaluate("return document.getElementById('banner').offsetHeight"), 100);
}

TEST_F(Console, ShowsAnAgentThatLags) {
  start();
  Proxy slow(server.port());
  const Daemon other(dir,
                     {"--zookeeper", slow.address() + chroot, "--id", "two", "--session-timeout", "40s"});
  visit("/topics/orders");
  ASSERT_SHOWS("#agents", "2 of 2 up to date");
  slow.set(Proxy::Mode::kCut);
  tree.alter("orders", retention_of("1000"));
  ASSERT_SHOWS("#agents li", "1 change behind");
  ASSERT_SHOWS("#agents", "1 of 2 up to date");
}

TEST_F(Console, SaysValuesInWordsWithoutLosingDigits) {
  tree.put_config("orders", {{"retention.ms", "9223372036854775806"},
                             {"retention.bytes", "50000000000"},
                             {"segment.ms", "90000"},
                             {"segment.bytes", "1610612736"},
                             {"file.delete.delay.ms", "0"}});
  start();
  visit("/topics/orders");
  for (const char* words : {"≈ 106,751,991,167.3 days 9223372036854775806", "50 GB", "90 seconds", "1.5 GiB",
                            "0 ms", "unlimited 9223372036854775807", "as retention -2", "≈ 1 MiB 1048588"})
    ASSERT_SHOWS("td", words);
}

TEST_F(Console, MarkupStaysText) {
  const auto markup = [](const std::string& word) {
    return "<img src=x onerror=alert(1)><b>" + word + "</b>";
  };
  start({"--restore-invalid=false"});
  alter({{markup("key"), markup("value")}}, markup("author"), markup("reason"));
  visit("/topics/orders");
  for (const char* word : {"key", "value"}) ASSERT_SHOWS("#overrides", markup(word));
  tree.alter("orders", retention_of(markup("bad")));
  ASSERT_SHOWS("#view .notice", markup("bad"));
  for (const char* page : {"/topics/orders", "/"}) {
    visit(page);
    for (const char* word : {"key", "value", "author", "reason", "bad"})
      ASSERT_SHOWS("#changes", markup(word));
    EXPECT_EQ(browser.evaluate("return document.querySelectorAll('main img, main b').length"), 0);
  }

  // Even a mistake in the page could not turn a string into elements.
  EXPECT_EQ(browser.evaluate("try { document.body.innerHTML = '<b>'; } catch (error) { return error.name; }"),
            "TypeError");
  EXPECT_TRUE(has(browser.take_log(), "TrustedHTML"));
}

TEST_F(Console, SaysWhenTheAgentIsLoadingOrStale) {
  requests_may_fail = true;
  proxy.set(Proxy::Mode::kCut);
  launch();
  visit("/topics/orders");
  ASSERT_SHOWS("#banner", "has not loaded the topics yet");
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_SHOWS("#health", "In sync");
  ASSERT_SHOWS(kRetentionTile, "3 days");

  proxy.set(Proxy::Mode::kCut);
  ASSERT_SHOWS("#health", "Stale");
  ASSERT_SHOWS("#banner", "out of sync with ZooKeeper since");
  ASSERT_SHOWS("#agents", "cannot be read");
  tree.alter("orders", retention_of("60000"));
  ASSERT_SHOWS(kRetentionTile, "3 days");
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_SHOWS(kRetentionTile, "1 minute");
  ASSERT_EVENTUALLY(browser.texts("#banner .notice").empty());
}

TEST_F(Console, SaysWhenTheAgentIsGoneAndFollowsItBack) {
  requests_may_fail = true;
  start();
  visit("/topics/orders");
  ASSERT_SHOWS(kRetentionTile, "3 days");
  EXPECT_EQ(daemon->stop(), 0);
  ASSERT_SHOWS("#health", "Unreachable");
  ASSERT_SHOWS("#banner", "The agent does not answer. What you see is from");

  tree.alter("orders", retention_of("60000"));
  start();
  ASSERT_SHOWS(kRetentionTile, "1 minute");
  ASSERT_SHOWS("#health", "In sync");
}

TEST_F(Console, AsksForTheTokenAndKeepsItOutOfAddresses) {
  requests_may_fail = true;
  start({"--token-file", dir.write("token", "open-sesame\n")});
  visit("/topics/orders");
  ASSERT_EVENTUALLY(browser.focused("#token"));
  EXPECT_TRUE(browser.texts("#refused").empty());
  browser.press("wrong" + kEnterKey);
  ASSERT_SHOWS("#refused", "refused that token");
  browser.press("open-sesame" + kEnterKey);
  ASSERT_SHOWS(kRetentionTile, "3 days");
  EXPECT_FALSE(
      has(browser.evaluate("return JSON.stringify([location, performance.getEntries(), localStorage])")
              .get<std::string>(),
          "sesame"));

  EXPECT_TRUE(has(browser.take_log(), "401"));
  browser.reload();
  ASSERT_SHOWS(kRetentionTile, "3 days");
  tree.alter("orders", retention_of("60000"));
  ASSERT_SHOWS(kRetentionTile, "1 minute");
  EXPECT_EQ(browser.take_log(), Lines{});  // Nor was the event stream refused.

  browser.click("#forget");
  ASSERT_SHOWS("#sign-in", "needs its token");
  EXPECT_FALSE(has(page_text(), "1 minute"));
}

TEST_F(Console, SearchesSortsAndPages) {
  tree.put("/topicconf/policy", R"({"version":1})");
  for (int i = 0; i < 52; ++i)
    tree.create_topic(fmt::format("log-{:02}", i), retention_of(std::to_string(1000 - i)));
  tree.create_topic("archive", retention_of("-1"));
  start();
  visit("/topics");
  ASSERT_SHOWS("#range", "1–50 of 54 topics");
  browser.click("#next");
  ASSERT_LISTS("log-49", "log-50", "log-51", "orders");
  browser.click("[data-sort='retention.ms']");
  ASSERT_SHOWS("#topics tbody tr:first-child", "log-51 valid 949 ms");
  browser.click("#next");
  ASSERT_LISTS("log-01", "log-00", "orders", "archive");
  browser.click("[data-sort='retention.ms']");
  ASSERT_SHOWS("#topics tbody tr:first-child", "archive valid policy: retention unlimited");

  browser.click("#search");
  browser.press("LOG-5");
  ASSERT_LISTS("log-50", "log-51");
  browser.click("#column [value='segment.bytes']");
  ASSERT_SHOWS("#topics td:last-child", "1 GiB");
  browser.reload();
  ASSERT_LISTS("log-50", "log-51");
  EXPECT_EQ(browser.evaluate("return document.getElementById('search').value"), "LOG-5");
  tree.create_topic("log-52");
  ASSERT_LISTS("log-52", "log-50", "log-51");
  browser.click("#filter [value='findings']");
  ASSERT_SHOWS("#topics", "No topic matches.");
}

TEST_F(Console, WorksByKeyboardAlone) {
  tree.create_topic("payments");
  start();
  visit("/");
  ASSERT_SHOWS("h1", "Overview");
  browser.press("/ord");
  ASSERT_LISTS("orders");
  ASSERT_TRUE(tab_to("#topics tbody a"));

  tree.alter("orders", retention_of("60000"));
  ASSERT_SHOWS("#topics td", "1 minute");
  browser.press(kEnterKey);  // The update has left the focus where it was.
  ASSERT_SHOWS(kRetentionTile, "1 minute");
  EXPECT_EQ(browser.evaluate("return document.title"), "orders · topicconf");
  browser.back();
  ASSERT_LISTS("orders");
}

TEST_F(Console, FitsANarrowScreenInTheDark) {
  tree.put("/topicconf/policy", R"({"version":1})");
  const std::string longest(249, 'w');
  start();
  tree.create_topic(longest, {{"retention.ms", "-1"}, {std::string(200, 'k'), std::string(200, 'v')}});
  const std::string background = "return getComputedStyle(document.body).backgroundColor";
  visit("/");
  EXPECT_EQ(browser.evaluate(background), "rgb(245, 246, 248)");
  browser.emulate(360, true);
  ASSERT_EVENTUALLY(browser.evaluate(background) == "rgb(15, 18, 24)");

  for (const auto& [page, part] :
       std::vector<std::pair<std::string, std::string>>{{"/", "#findings"},
                                                        {"/topics", "#topics"},
                                                        {"/history", "#changes"},
                                                        {"/topics/" + longest, "h1"}}) {
    visit(page);
    ASSERT_SHOWS(part, longest);
    EXPECT_EQ(browser.evaluate(R"(return [...document.querySelectorAll("body *")]
                                    .filter((element) => element.getBoundingClientRect().right > innerWidth)
                                    .map((element) => element.tagName))"),
              nlohmann::json::array())
        << page;
  }
}

}  // namespace
}  // namespace topicconf::testing
