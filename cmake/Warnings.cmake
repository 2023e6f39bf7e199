# Turns on the project's warnings for one of its own targets.
function(topicconf_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wnon-virtual-dtor -Wold-style-cast
    -Wno-missing-field-initializers             # Designated initialisers leave fields out on purpose.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>     # g++ 12 reports overlaps inside std::string that cannot happen.
    $<$<BOOL:${TOPICCONF_WERROR}>:-Werror>)
endfunction()
