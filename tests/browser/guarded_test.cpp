// The pages that need a guard, against a real broker.
#include "browser/console_test.h"
#include "support/findings.h"
#include "support/kafka_broker.h"

namespace topicconf::testing {
namespace {

class GuardedConsole : public Console {};

TEST_F(GuardedConsole, NamesWhoHasNotReadAndBringsRecordsBackFromTheTrashPage) {
  Settings settings = guard_settings();
  settings.insert({{"offsets.topic.replication.factor", "1"}, {"offsets.topic.num.partitions", "1"}});
  tree.delete_topic("orders");
  KafkaBroker broker("3.9.2", ensemble, 1, settings);
  ASSERT_TRUE(broker.start()) << broker.log();
  broker.create("clicks", {{"retention.ms", "-1"}, {"segment.bytes", "10000"}});
  broker.spread("clicks", 0, 40, 3h, 2h);
  broker.ask({"stand", "clicks", "<b>`billing`", "15"});
  start();
  visit("/topics/clicks");
  ASSERT_SHOWS("#ages label", "Try a retention");
  browser.touch("#try", 0.97);
  ASSERT_SHOWS("#forecast li", "<b>`billing` 25 records unread");

  broker.ask({"alter", "clicks", "retention.ms=3600000"});
  ASSERT_EVENTUALLY(broker.records_after_retention("clicks") == 0);
  visit("/");
  ASSERT_SHOWS("#attention [data-code='recent-cut']", "a trash holds records of it for another 24 hours");
  ASSERT_SHOWS("#attention [data-code='group-outrun']", "group '<b>`billing`', which has no member");
  browser.click("#to-trash");
  ASSERT_SHOWS("#trash li", "kB is held on broker 1, for another 24 hours");
  const Outcome back = paste_command(browser.texts("#trash .command").at(0));
  EXPECT_EQ(back.exit, 0) << back.err;
  EXPECT_EQ(broker.records_after_retention("clicks"), 40);
  ASSERT_SHOWS("#trash", "The trash on broker 1 holds nothing.");
}

}  // namespace
}  // namespace topicconf::testing
