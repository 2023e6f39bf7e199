# The JNI library, and the target `jar`, which packs it into java/topicconf.jar. Only `jar` needs Maven.

# FindJNI would insist on libjvm, which a library that the JVM loads does not link.
find_path(TOPICCONF_JNI_INCLUDE_DIR jni.h HINTS ENV JAVA_HOME PATHS /usr/lib/jvm/default-java /usr/lib/jvm/java
          PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH)
if(NOT TOPICCONF_JNI_INCLUDE_DIR)
  message(STATUS "No JDK was found, so there is no target `jar`; set JAVA_HOME, or run ./dev jar")
  return()
endif()

add_library(topicconf-jni MODULE native/guard_methods.cpp native/java_broker.cpp native/jvm.cpp native/methods.cpp
                                 native/request_methods.cpp)
target_include_directories(topicconf-jni PRIVATE ../src)
target_include_directories(topicconf-jni SYSTEM PRIVATE
  "${TOPICCONF_JNI_INCLUDE_DIR}" "${TOPICCONF_JNI_INCLUDE_DIR}/linux")
target_link_libraries(topicconf-jni PRIVATE topicconf_for_jni)
# nodelete: threads that were attached to the JVM run our code as they end.
target_link_options(topicconf-jni PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map,--gc-sections,--no-undefined,-z,nodelete"
  $<$<CONFIG:Release>:-s>)
set_target_properties(topicconf-jni PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/native" LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map")
topicconf_own_target(topicconf-jni)

# NativeLibrary.java looks for the library by this name.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ limits.h TOPICCONF_HAS_GLIBC)
set(properties "-Dnative.libc=$<IF:$<BOOL:${TOPICCONF_HAS_GLIBC}>,glibc,musl>")
if(TOPICCONF_BUNDLE)
  list(APPEND properties "-Dlicences.directory=${TOPICCONF_BUNDLED_PREFIX}/licences")
endif()

file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS src/*.java)
add_custom_command(
  OUTPUT "${PROJECT_BINARY_DIR}/java/topicconf.jar"
  COMMAND mvn --batch-mode --quiet --file "${CMAKE_CURRENT_SOURCE_DIR}/pom.xml" package "-Drevision=${PROJECT_VERSION}"
          "-Doutput.directory=${PROJECT_BINARY_DIR}/java" "-Dnative.directory=$<TARGET_FILE_DIR:topicconf-jni>"
          ${properties}
  DEPENDS topicconf-jni pom.xml ${java_sources}
  COMMENT "Packing java/topicconf.jar"
  VERBATIM)
add_custom_target(jar DEPENDS "${PROJECT_BINARY_DIR}/java/topicconf.jar")
