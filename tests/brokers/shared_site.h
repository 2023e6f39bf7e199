// A broker that several cases share, as it takes longer to start than they do.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "support/site.h"

namespace topicconf::testing {

/// One for each release and settings. It starts at the first call, and runs until the program ends.
inline Site& shared_site(const std::string& release, const Settings& settings) {
  ZooKeeperServer::shared();  // So that it outlives them.
  static std::map<std::pair<std::string, Settings>, std::unique_ptr<Site>> sites;
  std::unique_ptr<Site>& site = sites[{release, settings}];
  if (site) return *site;
  site = std::make_unique<Site>(release, settings);
  site->start();
  return *site;
}

}  // namespace topicconf::testing
