# The oldest tools that build the project, as docs/install.md states them. CMake's own is in CMakeLists.txt.
set(oldest_GNU 12)
set(oldest_Clang 16)
set(oldest_boost 1.81)
set(way_out "or take the library from the tarball that ./dev dist makes")

set(oldest "${oldest_${CMAKE_CXX_COMPILER_ID}}")
if(oldest AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
  message(FATAL_ERROR "topicconf needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, or later, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX, ${way_out}.")
endif()

find_package(Boost ${oldest_boost} COMPONENTS url)
if(NOT Boost_FOUND)
  message(FATAL_ERROR "topicconf needs Boost ${oldest_boost} or later, with Boost.URL. Install libboost${oldest_boost}-dev and "
                      "libboost-url${oldest_boost}-dev, or name another Boost in Boost_ROOT, ${way_out}.")
endif()
