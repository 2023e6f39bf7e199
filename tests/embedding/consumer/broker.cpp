// The smallest host: prints the retention of the topic `orders`.
#include <iostream>

#include <topicconf/agent.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const topicconf::Result<topicconf::Agent> agent = topicconf::Agent::open({.ensemble = argv[1]});
  if (!agent) {
    std::cerr << agent.error().message() << "\n";
    return 1;
  }
  std::cout << agent->topic("orders")->get(topicconf::keys::kRetentionTime).value_or({}).count() << "\n";
}
