find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . "${PROJECT_SOURCE_DIR}/lib/src")
target_link_libraries(test_support PUBLIC topicconf::topicconf fmt::fmt nlohmann_json::nlohmann_json GTest::gtest SQLite::SQLite3)
# Optimising test code takes longer than running it.
target_compile_options(test_support PUBLIC -O0)
set_source_files_properties(support/process.cpp PROPERTIES COMPILE_DEFINITIONS
  "TOPICCONF_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\";TOPICCONF_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
topicconf_warnings(test_support)

# One program and one CTest test for each suite, so that its cases share their servers.
function(add_suite name pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main)
  topicconf_warnings(${name}_tests)
  add_dependencies(${name}_tests programs)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS ${name})
endfunction()

add_suite(unit unit/*.cpp)
add_suite(zookeeper integration/zk_*.cpp)
add_suite(agent integration/agent_*.cpp)
add_suite(admin integration/admin_*.cpp)
add_suite(cli integration/cli_*.cpp)
add_suite(daemon integration/daemon_*.cpp)
add_suite(deploy integration/deploy_*.cpp)
add_dependencies(deploy_tests man_pages)
add_suite(kafka kafka/*.cpp)

add_test(NAME demo COMMAND "${PROJECT_SOURCE_DIR}/scripts/demo" --once)
set_tests_properties(demo PROPERTIES TIMEOUT 300 ENVIRONMENT "TOPICCONF_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
