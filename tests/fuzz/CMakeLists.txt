# Without libFuzzer the targets are only compiled, which keeps them in step and lets the linter see them.
add_library(fuzz_targets OBJECT targets.cpp)
target_include_directories(fuzz_targets PRIVATE .. "${PROJECT_SOURCE_DIR}/lib/src")
target_link_libraries(fuzz_targets PUBLIC topicconf_common topicconf-manifest)
target_compile_options(fuzz_targets PRIVATE -O0)
topicconf_own_target(fuzz_targets)

if(TOPICCONF_FUZZ)
  set(parsers cli/command.cpp cli/kafka_syntax.cpp daemon/http.cpp)
  list(TRANSFORM parsers PREPEND "${PROJECT_SOURCE_DIR}/")
  add_executable(fuzzer ${parsers})
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
