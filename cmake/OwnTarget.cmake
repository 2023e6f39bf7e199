# How the project's own targets are compiled. Nothing here reaches a parent project.
function(topicconf_own_target target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow
    $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor -Wold-style-cast>
    -Wno-missing-field-initializers             # Designated initialisers leave fields out on purpose.
    # g++ 12 reports overlaps inside std::string that cannot happen, and takes the files of one unit for headers.
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict -Wno-subobject-linkage>
    $<$<BOOL:${TOPICCONF_WERROR}>:-Werror>)

  # Parsing headers is most of the cost of compiling and linting. So with CMAKE_UNITY_BUILD, as in the presets, each
  # folder of a target is one unit, and private names must be unique within a folder.
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()
