cmake_minimum_required(VERSION 3.25)
project(topicconf VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Per-topic broker configuration, kept in ZooKeeper and applied without a restart")

# Raise it whenever a public struct or an inline function changes: hosts compile those into themselves.
set(TOPICCONF_SOVERSION 0)

option(TOPICCONF_BUILD_PROGRAMS "Build the daemon, the command and the example broker" ${PROJECT_IS_TOP_LEVEL})
option(TOPICCONF_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TOPICCONF_WERROR "Treat warnings as errors" OFF)
option(TOPICCONF_FUZZ "Link the fuzz targets with libFuzzer, which needs clang" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Embed)
include(Library)
include(OwnTarget)

add_subdirectory(lib)
if(TOPICCONF_BUILD_PROGRAMS)
  add_subdirectory(common)
  add_subdirectory(cli)
  add_subdirectory(daemon)
  add_subdirectory(lib/examples)
  add_custom_target(programs DEPENDS topicconf_cli topicconfd example-broker)
  add_subdirectory(deploy)
endif()
if(TOPICCONF_BUILD_TESTS AND TOPICCONF_BUILD_PROGRAMS)
  enable_testing()
  add_subdirectory(tests)
endif()
