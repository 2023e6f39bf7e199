# What `cmake --install` lays out, and the two Debian packages that `./dev package` makes of it.
include(GNUInstallDirs)

install(TARGETS topicconf_cli topicconfd COMPONENT runtime)
install(FILES topicconf.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME topicconf
        COMPONENT runtime)
install(FILES topicconf.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME topicconfd
        COMPONENT runtime)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" TYPE DOC COMPONENT runtime)
install(FILES alerts.yml "${PROJECT_SOURCE_DIR}/proto-config/openapi.json" TYPE DOC COMPONENT runtime)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC RENAME copyright COMPONENT runtime)

# These name /usr/bin and /etc, so they belong to the package alone.
set(package_only COMPONENT service EXCLUDE_FROM_ALL)
install(FILES topicconfd.service DESTINATION /lib/systemd/system ${package_only})
install(FILES topicconfd.conf DESTINATION /etc/topicconf ${package_only})
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/man/" TYPE MAN ${package_only})
add_custom_target(man_pages
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/man-pages" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${CMAKE_CURRENT_BINARY_DIR}/man"
  DEPENDS topicconf_cli topicconfd
  VERBATIM)

install(TARGETS topicconf COMPONENT development)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/lib/include/" "${PROJECT_BINARY_DIR}/lib/generated/include/" TYPE INCLUDE
        COMPONENT development)
file(RELATIVE_PATH PC_TO_PREFIX "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
configure_file(topicconf.pc.in topicconf.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/topicconf.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig"
        COMPONENT development)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The topicconf project")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL runtime service development)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_HOST_PACKAGE_NAME topicconf)
set(CPACK_DEBIAN_HOST_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_HOST_DESCRIPTION "The topicconfd service and the topicconf command.")
set(CPACK_DEBIAN_HOST_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_HOST_PACKAGE_DEPENDS "adduser, procps")
foreach(file conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_HOST_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/debian/${file}")
endforeach()

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libtopicconf-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The static library and headers, for brokers that link it.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "libzookeeper-mt-dev, libsqlite3-dev, libre2-dev, libfmt-dev")

include(CPack)
cpack_add_component(runtime GROUP host)
cpack_add_component(service GROUP host)
