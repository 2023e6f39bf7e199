find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZooKeeper REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(SASL REQUIRED IMPORTED_TARGET libsasl2)
find_path(TOPICCONF_KERBEROS_INCLUDE_DIR gssapi/gssapi_krb5.h REQUIRED)  # Its library is loaded only when it is used.

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(catalogue "${PROJECT_SOURCE_DIR}/proto-config/topic-keys.json")
add_custom_command(
  OUTPUT "${generated}/src/builtin_keys.inc"
  BYPRODUCTS "${generated}/include/topicconf/keys.h"
  COMMAND "${CMAKE_COMMAND}" "-DCATALOGUE=${catalogue}" "-DOUT=${generated}"
          -P "${PROJECT_SOURCE_DIR}/cmake/GenerateKeys.cmake"
  DEPENDS "${catalogue}" "${PROJECT_SOURCE_DIR}/cmake/GenerateKeys.cmake" "${PROJECT_SOURCE_DIR}/cmake/keys.h.in"
  COMMENT "Compiling the key catalogue"
  VERBATIM)
add_custom_target(generated_headers DEPENDS "${generated}/src/builtin_keys.inc")  # For the linter.
configure_file("${PROJECT_SOURCE_DIR}/cmake/version.h.in" "${generated}/include/topicconf/version.h" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB manifest_sources CONFIGURE_DEPENDS src/manifest/*.cpp)
list(REMOVE_ITEM sources ${manifest_sources})
list(FILTER sources EXCLUDE REGEX "/src/api/programs/[^/]*$")  # common/ builds these.
file(GLOB headers CONFIGURE_DEPENDS include/topicconf/*.h)
set(public_includes "${CMAKE_CURRENT_SOURCE_DIR}/include" "${generated}/include")

set(links Boost::headers fmt::fmt PkgConfig::RE2 SQLite::SQLite3 Threads::Threads
          ZooKeeper::mt OpenSSL::SSL PkgConfig::SASL ${CMAKE_DL_LIBS})
topicconf_add_library(topicconf
  SOURCES ${sources} "${generated}/src/builtin_keys.inc"
  INCLUDES ${public_includes} src "${generated}/src"
  LINKS ${links} Boost::url
  INSTALLED_LINKS ${ZooKeeper_LIBRARY} ${ZooKeeper_EXTRA_LIBRARIES} ssl crypto sasl2 boost_url sqlite3 re2 fmt
  SYSTEM_LINKS dl pthread stdc++ m
  HEADERS ${headers})
topicconf_precompile(topicconf_objects <boost/json.hpp>)
add_dependencies(topicconf_objects generated_headers)
target_include_directories(topicconf_objects SYSTEM PRIVATE "${TOPICCONF_KERBEROS_INCLUDE_DIR}")
target_compile_definitions(topicconf_objects PRIVATE $<$<BOOL:${TOPICCONF_BUNDLE}>:TOPICCONF_BUNDLED>)
topicconf_embed(topicconf_objects
  "${PROJECT_SOURCE_DIR}/proto-config/default-policy.json" "${PROJECT_SOURCE_DIR}/proto-config/presets.json"
  "${PROJECT_SOURCE_DIR}/proto-config/state-topics.json")
foreach(library topicconf topicconf_shared)
  target_include_directories(${library} INTERFACE "$<BUILD_INTERFACE:${public_includes}>")
endforeach()
topicconf_name_library(topicconf topicconf static shared)

# For the jar: all but the daemon's client, so that a broker's host needs no Boost.URL.
add_library(topicconf_for_jni INTERFACE)
target_include_directories(topicconf_for_jni INTERFACE ${public_includes})
target_compile_features(topicconf_for_jni INTERFACE cxx_std_20)
target_sources(topicconf_for_jni INTERFACE "$<FILTER:$<TARGET_OBJECTS:topicconf_objects>,EXCLUDE,(unity_api_|/api/)[^/]*$>")
target_link_libraries(topicconf_for_jni INTERFACE ${links})

if(TOPICCONF_BUILD_MANIFEST OR TOPICCONF_BUILD_PROGRAMS)
  pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
  topicconf_add_library(topicconf-manifest
    SOURCES ${manifest_sources}
    INCLUDES ${public_includes} src
    LINKS Boost::headers fmt::fmt PkgConfig::YAML
    INSTALLED_LINKS yaml fmt
    HEADERS ${headers})
  set_property(TARGET topicconf_shared PROPERTY TOPICCONF_COMPANION_OBJECTS $<TARGET_OBJECTS:topicconf-manifest_objects>)
  target_link_libraries(topicconf-manifest_inner PUBLIC topicconf_inner)
  add_dependencies(topicconf-manifest_objects generated_headers)
  target_link_libraries(topicconf-manifest PUBLIC topicconf)
  target_link_libraries(topicconf-manifest_shared PUBLIC topicconf_shared)
  topicconf_name_library(topicconf-manifest manifest manifest_static manifest_shared)
endif()
