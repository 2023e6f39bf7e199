// A host of the YAML library: says whether the policy in a file refuses anything.
#include <iostream>

#include <topicconf/manifest.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const topicconf::Result<topicconf::Policy> policy = topicconf::read_policy(argv[1]);
  std::cout << (policy && policy->enforces() ? "enforces" : "does not") << "\n";
}
