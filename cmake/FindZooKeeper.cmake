# Finds the multi-threaded ZooKeeper C client, which ships no CMake or pkg-config file.
# Defines ZooKeeper::mt. For a static client, list what it depends on in ZooKeeper_EXTRA_LIBRARIES.
find_path(ZooKeeper_INCLUDE_DIR zookeeper/zookeeper.h)
find_library(ZooKeeper_LIBRARY zookeeper_mt)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ZooKeeper
  REQUIRED_VARS ZooKeeper_LIBRARY ZooKeeper_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "On Debian, install libzookeeper-mt-dev, or run ./dev setup.")

if(ZooKeeper_FOUND AND NOT TARGET ZooKeeper::mt)
  add_library(ZooKeeper::mt UNKNOWN IMPORTED)
  set_target_properties(ZooKeeper::mt PROPERTIES
    IMPORTED_LOCATION "${ZooKeeper_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${ZooKeeper_INCLUDE_DIR}"
    INTERFACE_COMPILE_DEFINITIONS THREADED)

  # The header hides TLS and SASL behind macros, and only the library can say whether they are there.
  include(CheckCXXSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES "${ZooKeeper_LIBRARY}" ${ZooKeeper_EXTRA_LIBRARIES})
  foreach(feature ssl sasl)
    unset(ZooKeeper_HAS_${feature} CACHE)  # The library or its extras may have changed.
    check_cxx_source_compiles(
      "extern \"C\" void zookeeper_init_${feature}(); int main() { zookeeper_init_${feature}(); }"
      ZooKeeper_HAS_${feature})
  endforeach()
  cmake_pop_check_state()
  target_link_libraries(ZooKeeper::mt INTERFACE ${ZooKeeper_EXTRA_LIBRARIES})
  if(ZooKeeper_HAS_ssl)
    target_compile_definitions(ZooKeeper::mt INTERFACE HAVE_OPENSSL_H)
    target_link_libraries(ZooKeeper::mt INTERFACE ssl crypto)
  endif()
  if(ZooKeeper_HAS_sasl)
    target_compile_definitions(ZooKeeper::mt INTERFACE HAVE_CYRUS_SASL_H)
    target_link_libraries(ZooKeeper::mt INTERFACE sasl2)
  endif()
endif()
