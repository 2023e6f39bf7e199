# Installs the command and the service.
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
