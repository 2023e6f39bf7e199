# The Debian packages that `./dev package` makes.
set(CPACK_GENERATOR DEB)
# Debian requires an address. The project has none, so this is one of those that are reserved for that.
set(CPACK_PACKAGE_CONTACT "The topicconf project <nobody@topicconf.invalid>")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL runtime service man library manifest development)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_HOST_PACKAGE_NAME topicconf)
set(CPACK_DEBIAN_HOST_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_HOST_DESCRIPTION "The topicconfd service and the topicconf command.")
set(CPACK_DEBIAN_HOST_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_HOST_PACKAGE_DEPENDS "adduser, init-system-helpers (>= 1.52), procps")
# These are loaded when a login needs them.
set(sasl_modules "libsasl2-modules, libgssapi-krb5-2")
set(CPACK_DEBIAN_HOST_PACKAGE_RECOMMENDS "${sasl_modules}")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS "${sasl_modules}")
foreach(file conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_HOST_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/debian/${file}")
endforeach()

set(library libtopicconf${TOPICCONF_SOVERSION})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME ${library})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The shared library, for brokers that link it.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SHLIBDEPS ON)

# A package of its own, so that a broker which only reads does not need libyaml.
set(manifest libtopicconf-manifest${TOPICCONF_SOVERSION})
set(CPACK_DEBIAN_MANIFEST_PACKAGE_NAME ${manifest})
set(CPACK_DEBIAN_MANIFEST_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_MANIFEST_DESCRIPTION "The shared library that reads manifests and policies from YAML.")
set(CPACK_DEBIAN_MANIFEST_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MANIFEST_PACKAGE_DEPENDS "${library} (= ${PROJECT_VERSION})")
foreach(component LIBRARY MANIFEST)
  set(CPACK_DEBIAN_${component}_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/debian/triggers")
endforeach()
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}/lib")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libtopicconf-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The headers, the static libraries, and files for CMake and pkg-config.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "${library} (= ${PROJECT_VERSION}), ${manifest} (= ${PROJECT_VERSION})")
# Only the static libraries need these.
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_RECOMMENDS
    "libzookeeper-mt-dev, libsqlite3-dev, libre2-dev, libfmt-dev, libyaml-dev, libboost-url1.81-dev, libssl-dev, libsasl2-dev")

configure_file(debian/changelog.in changelog)
execute_process(COMMAND gzip -9nkf "${CMAKE_CURRENT_BINARY_DIR}/changelog" COMMAND_ERROR_IS_FATAL ANY)
foreach(pair service=topicconf library=${library} manifest=${manifest} development=libtopicconf-dev)
  string(REPLACE = ";" pair ${pair})
  list(POP_FRONT pair component package)
  install(FILES debian/copyright "${CMAKE_CURRENT_BINARY_DIR}/changelog.gz"
          DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/${package}" COMPONENT ${component} EXCLUDE_FROM_ALL)
endforeach()

include(CPack)
cpack_add_component(runtime GROUP host)
cpack_add_component(service GROUP host)
cpack_add_component(man GROUP host)
