# Compiles proto-config/topic-keys.json into <topicconf/keys.h> and the table behind builtin_keys().
# Run as: cmake -DCATALOGUE=FILE -DOUT=DIR -P GenerateKeys.cmake
cmake_minimum_required(VERSION 3.25)

# Sets `out` to a member of `object`, or to `fallback` if it is absent.
function(member out object name fallback)
  string(JSON value ERROR_VARIABLE absent GET "${object}" "${name}")
  if(absent)
    set(value "${fallback}")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Sets `out` to the enumerator for `word`: long becomes kLong.
function(enumerator out word)
  string(SUBSTRING "${word}" 0 1 head)
  string(SUBSTRING "${word}" 1 -1 tail)
  string(TOUPPER "${head}" head)
  set(${out} "k${head}${tail}" PARENT_SCOPE)
endfunction()

# Sets `out` to the indexes of a JSON array.
function(indexes out array)
  string(JSON count LENGTH "${array}")
  set(all "")
  if(count GREATER 0)
    math(EXPR last "${count} - 1")
    foreach(i RANGE ${last})
      list(APPEND all ${i})
    endforeach()
  endif()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

function(synonyms_of out key)
  string(JSON array GET "${key}" synonyms)
  indexes(all "${array}")
  set(text "")
  foreach(i IN LISTS all)
    string(JSON synonym GET "${array}" ${i})
    string(JSON name GET "${synonym}" name)
    member(multiplier "${synonym}" multiplier 1)
    member(dynamic "${synonym}" dynamic ON)
    string(REPLACE ON true dynamic ${dynamic})
    string(REPLACE OFF false dynamic ${dynamic})
    string(APPEND text "{\"${name}\", ${multiplier}, ${dynamic}}, ")
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

file(READ "${CATALOGUE}" catalogue)
indexes(all "${catalogue}")
list(LENGTH all KEY_COUNT)
foreach(index IN LISTS all)
  string(JSON key GET "${catalogue}" ${index})
  foreach(field name symbol read_as type default since doc)
    string(JSON ${field} GET "${key}" ${field})
  endforeach()
  member(unit "${key}" unit none)
  member(syntax "${key}" syntax plain)
  member(min "${key}" min "Check().min")
  member(max "${key}" max "Check().max")
  member(also_valid "${key}" also_valid "std::nullopt")
  member(falls_back_to "${key}" falls_back_to "")
  member(choices "${key}" choices "[]")
  string(REGEX REPLACE "[][\n\t ]" "" choices "${choices}")
  foreach(field type unit syntax)
    enumerator(${field} ${${field}})
  endforeach()
  synonyms_of(synonyms "${key}")

  string(APPEND KEY_CONSTANTS
         "/// ${doc}\ninline constexpr BuiltinKey<${read_as}> ${symbol}{${index}, \"${name}\"};\n")
  string(APPEND table
         "{.name = \"${name}\", .type = ValueType::${type}, .unit = Unit::${unit}, "
         ".default_value = \"${default}\", "
         ".check = make_check(${min}, ${max}, ${also_valid}, {${choices}}, Syntax::${syntax}), "
         ".doc = \"${doc}\", .since = \"${since}\", .falls_back_to = \"${falls_back_to}\", "
         ".synonyms = {${synonyms}}},\n")
endforeach()

configure_file("${CMAKE_CURRENT_LIST_DIR}/keys.h.in" "${OUT}/include/topicconf/keys.h" @ONLY)
file(WRITE "${OUT}/src/builtin_keys.inc" "${table}")
