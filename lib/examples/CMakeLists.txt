add_executable(example-broker broker.cpp)
target_link_libraries(example-broker PRIVATE topicconf::topicconf)
topicconf_own_target(example-broker)

add_executable(example-follow follow.c)
target_link_libraries(example-follow PRIVATE topicconf::topicconf)
set_target_properties(example-follow PROPERTIES LINKER_LANGUAGE CXX)  # Only the C++ flags name the sanitizers.
topicconf_own_target(example-follow)
