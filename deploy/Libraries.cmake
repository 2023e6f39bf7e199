# Installs the libraries, their headers, and what CMake and pkg-config need to find them. None of it names the prefix,
# so an installed tree can be moved.
include(CMakePackageConfigHelpers)

set(cmake_dir "${CMAKE_INSTALL_LIBDIR}/cmake/topicconf")
set(pc_dir "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
file(RELATIVE_PATH PC_TO_LIBDIR "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH PC_TO_INCLUDEDIR "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

function(topicconf_install_library PC_NAME component PC_REQUIRES PC_DESCRIPTION)
  install(TARGETS ${PC_NAME} ${PC_NAME}_shared EXPORT topicconf
          LIBRARY COMPONENT ${component} NAMELINK_COMPONENT development
          ARCHIVE COMPONENT development
          INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  get_target_property(links ${PC_NAME} TOPICCONF_INSTALLED_LINKS)
  # A path is needed only where the linker would not look.
  list(TRANSFORM links REPLACE "^/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lib([^/]+)\\.so$" "\\1")
  list(TRANSFORM links PREPEND -l REGEX "^[^-/]")
  list(JOIN links " " PC_PRIVATE)
  configure_file(topicconf.pc.in ${PC_NAME}.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${PC_NAME}.pc" DESTINATION "${pc_dir}" COMPONENT development)
endfunction()

topicconf_install_library(topicconf library "" "${PROJECT_DESCRIPTION}")
if(TARGET topicconf-manifest)
  # A host's own search path does not reach what this one needs.
  set_target_properties(topicconf-manifest_shared PROPERTIES INSTALL_RPATH "$ORIGIN")
  topicconf_install_library(topicconf-manifest manifest "topicconf = ${PROJECT_VERSION}"
                            "Reads topicconf's manifests and policies from YAML")
endif()

install(DIRECTORY "${PROJECT_SOURCE_DIR}/lib/include/" "${PROJECT_BINARY_DIR}/lib/generated/include/" TYPE INCLUDE
        COMPONENT development)

install(EXPORT topicconf NAMESPACE topicconf:: FILE topicconf-targets.cmake DESTINATION "${cmake_dir}"
        COMPONENT development)
# A program that is written against one release builds against every later one.
write_basic_package_version_file(topicconf-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES topicconf-config.cmake "${CMAKE_CURRENT_BINARY_DIR}/topicconf-config-version.cmake"
        DESTINATION "${cmake_dir}" COMPONENT development)
