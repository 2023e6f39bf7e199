# Read by find_package(topicconf). It looks for no other package, so it cannot disturb the host's own Boost or fmt.
#
#   topicconf::topicconf   The library: topicconf::shared. Link topicconf::static for the archive.
#   topicconf::manifest    The YAML reader: topicconf::manifest_shared. Its archive is topicconf::manifest_static.
include("${CMAKE_CURRENT_LIST_DIR}/topicconf-targets.cmake")

if(NOT TARGET topicconf::topicconf)
  add_library(topicconf::topicconf INTERFACE IMPORTED)
  set_target_properties(topicconf::topicconf PROPERTIES INTERFACE_LINK_LIBRARIES topicconf::shared)
endif()
if(TARGET topicconf::manifest_shared AND NOT TARGET topicconf::manifest)
  add_library(topicconf::manifest INTERFACE IMPORTED)
  set_target_properties(topicconf::manifest PROPERTIES INTERFACE_LINK_LIBRARIES topicconf::manifest_shared)
endif()
