# What `cmake --install` lays out.
include(GNUInstallDirs)

include(Libraries.cmake)
if(TOPICCONF_BUILD_PROGRAMS)
  include(Programs.cmake)
  if(TOPICCONF_BUNDLE)
    include(Dist.cmake)
  elseif(PROJECT_IS_TOP_LEVEL)
    include(Packages.cmake)
  endif()
endif()
