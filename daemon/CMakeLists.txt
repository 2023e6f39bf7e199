find_package(Boost 1.81 REQUIRED)
find_package(spdlog REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(topicconfd ${sources})
target_link_libraries(topicconfd PRIVATE topicconf_common Boost::headers spdlog::spdlog)
topicconf_warnings(topicconfd)
