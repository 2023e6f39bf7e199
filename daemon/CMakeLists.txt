find_package(Boost 1.81 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)

set(openapi "${PROJECT_SOURCE_DIR}/proto-config/openapi.json")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${openapi}")
file(READ "${openapi}" text)
file(CONFIGURE OUTPUT generated/openapi.inc CONTENT "R\"json(@text@)json\"\n" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(topicconfd ${sources})
target_include_directories(topicconfd PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(topicconfd PRIVATE
  topicconf_common Boost::headers spdlog::spdlog PkgConfig::PROMETHEUS PkgConfig::SYSTEMD)
topicconf_own_target(topicconfd)
