find_package(fmt REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(SQLite3 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . "${PROJECT_SOURCE_DIR}/lib/src")
target_link_libraries(test_support PUBLIC topicconf_inner fmt::fmt nlohmann_json::nlohmann_json GTest::gtest SQLite::SQLite3)
target_compile_definitions(test_support PRIVATE
  "TOPICCONF_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"" "TOPICCONF_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
topicconf_own_target(test_support)

# It exists for its precompiled headers, which the suites share.
file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_executable(test_headers "${CMAKE_CURRENT_BINARY_DIR}/headers.cpp")
set_target_properties(test_headers PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" UNITY_BUILD OFF)
target_link_libraries(test_headers PRIVATE GTest::gtest_main Boost::url fmt::fmt)
target_compile_features(test_headers PRIVATE cxx_std_20)
target_compile_options(test_headers PRIVATE -O0 -pthread)  # As the suites have them.
topicconf_own_target(test_headers)
topicconf_precompile(test_headers <gtest/gtest.h> <nlohmann/json.hpp> <regex>)

# One program and one CTest test for each suite, so that its cases share their servers.
function(add_suite name pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main)
  if(NOT name STREQUAL simulation)
    target_compile_options(${name}_tests PRIVATE -O0)  # Optimising test code takes longer than running it.
    if(CMAKE_UNITY_BUILD)
      target_precompile_headers(${name}_tests REUSE_FROM test_headers)
    endif()
  endif()
  topicconf_own_target(${name}_tests)
  add_dependencies(${name}_tests programs)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS ${name} ENVIRONMENT RC_PARAMS=seed=554)
endfunction()

add_suite(unit unit/*.cpp)
target_link_libraries(unit_tests PRIVATE rapidcheck topicconf-manifest_inner)
add_suite(simulation simulation/*.cpp)
add_suite(zookeeper integration/zk_*.cpp)
add_suite(agent integration/agent_*.cpp)
add_suite(guard guard/*.cpp)
add_suite(large integration/large_*.cpp)
add_suite(admin integration/admin_*.cpp)
add_suite(cli integration/cli_*.cpp)
add_suite(governance governance/*.cpp)
add_suite(docs docs/*.cpp)
target_link_libraries(docs_tests PRIVATE topicconf-manifest_inner)
add_suite(released released/*.cpp)
target_link_libraries(released_tests PRIVATE topicconf-manifest_inner)
add_suite(embedding embedding/api_*.cpp)
add_suite(daemon integration/daemon_*.cpp)
add_suite(deploy integration/deploy_*.cpp)
add_dependencies(deploy_tests man_pages topicconf_shared topicconf-manifest_shared)
add_suite(chaos chaos/*.cpp)
add_suite(kafka kafka/*.cpp)
add_dependencies(kafka_tests man_pages topicconf_shared topicconf-manifest_shared)
set_tests_properties(deploy kafka PROPERTIES RESOURCE_LOCK cpack)
add_suite(brokers brokers/*.cpp)
set_tests_properties(brokers PROPERTIES LABELS kafka COST 300 TIMEOUT 2400)  # The longest starts first.
add_suite(secured secured/*.cpp)

# Runs those cases of a suite that match FILTER again, with the rest as its environment.
function(repeat_suite suite name filter)
  add_test(NAME ${suite}-${name} COMMAND ${suite}_tests --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(${suite}-${name} PROPERTIES TIMEOUT 900 LABELS again ENVIRONMENT "${ARGN}")
endfunction()

foreach(suite zookeeper agent admin cli governance embedding daemon)
  repeat_suite(${suite} asio * TOPICCONF_ZOOKEEPER_CLIENT=asio)
endforeach()
repeat_suite(guard c * TOPICCONF_ZOOKEEPER_CLIENT=c)

# The core suite, on each other release of ZooKeeper.
foreach(release 3.4 3.5 3.9)
  repeat_suite(zookeeper ${release} Contract* ZOOKEEPER_RELEASE=${release})
  repeat_suite(secured ${release} Digest*:Kerberos.AKeytab* ZOOKEEPER_RELEASE=${release})
  repeat_suite(large ${release} LargeCluster.* ZOOKEEPER_RELEASE=${release})
  foreach(client c asio)
    set(environment ZOOKEEPER_RELEASE=${release} TOPICCONF_ZOOKEEPER_CLIENT=${client})
    repeat_suite(agent ${release}-${client} Following*:Collecting* ${environment})
    repeat_suite(admin ${release}-${client} * ${environment})
    repeat_suite(daemon ${release}-${client} Fleet* ${environment})
  endforeach()
endforeach()

# CI has no time for these. It still takes each release through one client, and each client through each layer.
set_tests_properties(governance-asio daemon-asio agent-3.5-asio admin-3.5-asio daemon-3.5-asio agent-3.9-c admin-3.9-c
  daemon-3.9-c admin-3.4-c daemon-3.4-c embedding-asio agent-3.4-c admin-3.5-c daemon-3.5-c large-3.5 admin-3.9-asio
  daemon-3.9-asio PROPERTIES LABELS matrix)

# Nor for the guard on the releases between those of the `brokers` suite.
foreach(release 2.0.1 2.4.1 2.6.3 3.0.2 3.3.2 3.6.2)
  repeat_suite(brokers ${release} Kafka/Records.*:Kafka/Requests.*:Kafka/Undo.*:Kafka/LostTree.*:Kafka/UnderWay.*
    TOPICCONF_GUARDED_RELEASES=${release})
  set_tests_properties(brokers-${release} PROPERTIES LABELS matrix)
endforeach()

add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(browser)
add_subdirectory(embedding)
add_subdirectory(shipped)

add_test(NAME demo COMMAND "${PROJECT_SOURCE_DIR}/scripts/demo" --once)
set_tests_properties(demo PROPERTIES TIMEOUT 300 ENVIRONMENT "TOPICCONF_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_test(NAME demo-kafka COMMAND "${PROJECT_SOURCE_DIR}/scripts/demo-kafka")
set_tests_properties(demo-kafka PROPERTIES TIMEOUT 300 LABELS kafka ENVIRONMENT "TOPICCONF_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

# A target and a label for suites that run under a sanitizer. CI has time only for the first.
function(sanitize_as name)
  list(TRANSFORM ARGN APPEND _tests OUTPUT_VARIABLE programs)
  add_custom_target(${name} DEPENDS ${programs})
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS ${name})
endfunction()

sanitize_as(asan_library unit simulation zookeeper agent guard embedding)
sanitize_as(tsan_library unit agent guard embedding)
set_property(TEST zookeeper agent-asio APPEND PROPERTY LABELS tsan_library)
add_dependencies(tsan_library zookeeper_tests)
sanitize_as(asan_programs secured admin daemon governance)
sanitize_as(tsan_programs secured daemon)
if(TOPICCONF_FUZZ)
  add_dependencies(asan_library fuzzer)
  add_test(NAME fuzz COMMAND "${PROJECT_SOURCE_DIR}/scripts/fuzz" "${PROJECT_BINARY_DIR}" 4)
  set_tests_properties(fuzz PROPERTIES TIMEOUT 600 LABELS asan_library)
endif()
