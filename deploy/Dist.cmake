# What `./dev dist` adds to the installed files, and its RPM. scripts/dist makes the tarball from the same components.
install(FILES "${PROJECT_BINARY_DIR}/java/topicconf.jar" DESTINATION "${CMAKE_INSTALL_DATADIR}/java" COMPONENT runtime)
install(DIRECTORY "${TOPICCONF_BUNDLED_PREFIX}/licences" TYPE DOC COMPONENT runtime)
install(FILES topicconfd.service topicconfd.conf DESTINATION "${CMAKE_INSTALL_DATADIR}/topicconf" COMPONENT samples)

set(CPACK_GENERATOR RPM)
set(CPACK_PACKAGE_VENDOR "The topicconf project")
set(CPACK_STRIP_FILES ON)
set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_COMPONENTS_ALL runtime service man)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_GROUP "System Environment/Daemons")
set(CPACK_RPM_PACKAGE_DESCRIPTION "The topicconfd service, the topicconf command, and the jar for Kafka's brokers.")
set(CPACK_RPM_PACKAGE_LICENSE "Apache-2.0; what it bundles is listed in /usr/share/doc/topicconf/licences")
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_COMPRESSION_TYPE gzip)  # Every rpm reads it.
set(CPACK_RPM_PACKAGE_REQUIRES_PRE /usr/sbin/useradd)
set(CPACK_RPM_USER_FILELIST "%config(noreplace) /etc/topicconf/topicconfd.conf")
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\n%define _buildhost localhost")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/lib/systemd /usr/lib/systemd/system /usr/share/java /usr/share/man /usr/share/man/man1 /usr/share/man/man8
    /usr/share/bash-completion /usr/share/bash-completion/completions /usr/share/zsh /usr/share/zsh/site-functions)
set(CPACK_RPM_PRE_INSTALL_SCRIPT_FILE "${CMAKE_CURRENT_SOURCE_DIR}/rpm/pre")
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE "${CMAKE_CURRENT_SOURCE_DIR}/rpm/post")
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE "${CMAKE_CURRENT_SOURCE_DIR}/rpm/preun")
set(CPACK_RPM_POST_UNINSTALL_SCRIPT_FILE "${CMAKE_CURRENT_SOURCE_DIR}/rpm/postun")
include(CPack)
