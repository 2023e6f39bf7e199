// Which names a new topic may take.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <topicconf/result.h>

namespace topicconf::plan {

class NewNames {
 public:
  explicit NewNames(const std::vector<std::string>& taken);

  Result<void> claim(const std::string& name);

 private:
  std::map<std::string, std::string> by_metric_name_;
};

}  // namespace topicconf::plan
