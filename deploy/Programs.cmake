# Installs the command and the service.
install(TARGETS topicconf_cli topicconfd COMPONENT runtime)
install(FILES topicconf.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME topicconf
        COMPONENT runtime)
install(FILES topicconf.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME topicconfd
        COMPONENT runtime)
# Debian's zsh looks in one folder, and others' in another.
set(zsh_dir vendor-completions)
if(TOPICCONF_BUNDLE)
  set(zsh_dir site-functions)
endif()
install(FILES topicconf.zsh DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/${zsh_dir}" RENAME _topicconf COMPONENT runtime)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" TYPE DOC COMPONENT runtime)
# The README is the manual's index, and here it and the changelog lie beside the pages.
foreach(page README.md CHANGELOG.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${page}")
  file(READ "${PROJECT_SOURCE_DIR}/${page}" text)
  string(REPLACE "](docs/" "](" text "${text}")
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${page}" "${text}")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${page}" TYPE DOC COMPONENT runtime)
endforeach()
install(FILES alerts.yml dashboard.json "${PROJECT_SOURCE_DIR}/proto-config/openapi.json" TYPE DOC COMPONENT runtime)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC COMPONENT runtime)

# These name /usr/bin and /etc, so they belong to the package alone.
set(package_only COMPONENT service EXCLUDE_FROM_ALL)
set(unit_dir /lib/systemd/system)
if(TOPICCONF_BUNDLE)
  set(unit_dir /usr/lib/systemd/system)
endif()
install(FILES topicconfd.service DESTINATION ${unit_dir} ${package_only})
install(FILES topicconfd.conf DESTINATION /etc/topicconf ${package_only})
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/man/" TYPE MAN COMPONENT man EXCLUDE_FROM_ALL)
add_custom_target(man_pages
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/man-pages" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${CMAKE_CURRENT_BINARY_DIR}/man"
  DEPENDS topicconf_cli topicconfd
  VERBATIM)
