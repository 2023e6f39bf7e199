// The measurements. docs/performance.md gives the method of each.
#pragma once

#include "bench/results.h"
#include "bench/stage.h"

namespace topicconf::bench {

/// The defaults are the benchmark. Smaller ones only show that it still runs.
struct Scale {
  std::size_t small = 10'000;  ///< Topics, and retained entries.
  std::size_t large = 100'000;
  std::size_t changes = 1000;  ///< In one round.
  std::size_t rounds = 5;
  std::size_t fleet = 100;
  std::chrono::seconds idle{10};
  std::chrono::seconds session{18};
};

void measure_large(const Scale& scale, Results& results);
void measure_brokers(const Scale& scale, Results& results);
void measure_reads(const Scale& scale, Results& results);
void measure_following(const Scale& scale, Results& results);
void measure_fleet(const Scale& scale, Results& results);
void measure_growth(const Scale& scale, Results& results);
void measure_memory(const Scale& scale, Results& results);
void measure_usage(const Scale& scale, Results& results);
void measure_losses(const Scale& scale, Results& results);
void measure_commands(const Scale& scale, Results& results);

}  // namespace topicconf::bench
