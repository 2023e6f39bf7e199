find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZooKeeper REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(catalogue "${PROJECT_SOURCE_DIR}/proto-config/topic-keys.json")
add_custom_command(
  OUTPUT "${generated}/src/builtin_keys.inc"
  BYPRODUCTS "${generated}/include/topicconf/keys.h"
  COMMAND "${CMAKE_COMMAND}" "-DCATALOGUE=${catalogue}" "-DOUT=${generated}"
          -P "${PROJECT_SOURCE_DIR}/cmake/GenerateKeys.cmake"
  DEPENDS "${catalogue}" "${PROJECT_SOURCE_DIR}/cmake/GenerateKeys.cmake" "${PROJECT_SOURCE_DIR}/cmake/keys.h.in"
  COMMENT "Compiling the key catalogue"
  VERBATIM)
configure_file("${PROJECT_SOURCE_DIR}/cmake/version.h.in" "${generated}/include/topicconf/version.h" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(topicconf STATIC ${sources} "${generated}/src/builtin_keys.inc")
add_library(topicconf::topicconf ALIAS topicconf)
set_target_properties(topicconf PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(topicconf PUBLIC cxx_std_20)
target_include_directories(topicconf PUBLIC include "${generated}/include" PRIVATE src "${generated}/src")
target_link_libraries(topicconf PRIVATE
  Boost::headers fmt::fmt nlohmann_json::nlohmann_json PkgConfig::RE2 SQLite::SQLite3
  Threads::Threads ZooKeeper::mt)
topicconf_own_target(topicconf)
