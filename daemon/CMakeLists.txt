find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)

add_subdirectory(console)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(topicconfd ${sources})
topicconf_embed(topicconfd "${PROJECT_SOURCE_DIR}/proto-config/openapi.json")
target_link_libraries(topicconfd PRIVATE
  topicconf_common topicconf_console Boost::url spdlog::spdlog PkgConfig::PROMETHEUS)
topicconf_own_target(topicconfd)
