// The console, in a real browser, against a real daemon and ZooKeeper.
#pragma once

#include "browser/browser.h"
#include "support/cluster_test.h"
#include "support/daemon.h"

#define ASSERT_SHOWS(selector, part) ASSERT_EVENTUALLY(has(browser.texts(selector), part)) << page_text()
#define ASSERT_LISTS(...) \
  ASSERT_EVENTUALLY(browser.texts("#topics tbody th") == Lines{__VA_ARGS__}) << page_text()

namespace topicconf::testing {

inline constexpr const char* kRetentionTile = "[data-key='retention.ms']";

class Console : public ClusterTest {
 protected:
  Console() {
    tree.create_topic("orders", retention_of("259200000"));
    browser.emulate(1280, false);
  }

  /// Exceptions and breaches of the content policy fail every test.
  void TearDown() override {
    browser.open("about:blank");
    for (const std::string& line : browser.take_log())
      EXPECT_TRUE(requests_may_fail && line.starts_with("network: ")) << line;
  }

  void launch(const Words& arguments = {}) {
    daemon.emplace(dir, Words{"--zookeeper", proxied, "--id", "one", "--listen", port.address()} + arguments);
  }
  void start(const Words& arguments = {}) {
    launch(arguments);
    if (!eventually([this] { return daemon->ready(); })) throw std::runtime_error(daemon->err());
  }
  void visit(const std::string& fragment) const {
    browser.open("http://" + port.address() + "/#" + fragment);
  }
  void alter(const Settings& settings, const std::string& author, const std::string& reason) {
    must(open_admin().alter_topics(
        {{.name = "orders", .set = settings}},
        {.author = author, .reason = reason, .allow_unknown = true, .allow_data_loss = true}));
  }
  /// Presses Tab until the element has the focus.
  [[nodiscard]] bool tab_to(const std::string& selector) const {
    for (int presses = 0; presses < 30 && !browser.focused(selector); ++presses) browser.press(kTabKey);
    return browser.focused(selector);
  }
  [[nodiscard]] std::string page_text() const { return browser.texts("body").at(0); }

  Browser& browser = Browser::shared();
  ReservedPort port;
  std::optional<Daemon> daemon;
  bool requests_may_fail = false;
};

}  // namespace topicconf::testing
