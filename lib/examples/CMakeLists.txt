add_executable(example-broker broker.cpp)
target_link_libraries(example-broker PRIVATE topicconf::topicconf)
topicconf_own_target(example-broker)
