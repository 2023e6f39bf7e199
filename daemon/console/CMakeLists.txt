# A target of its own, so that editing the page recompiles one small file.
add_library(topicconf_console STATIC assets.cpp)
target_include_directories(topicconf_console PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(topicconf_console PRIVATE topicconf::static)
topicconf_own_target(topicconf_console)

file(GLOB assets CONFIGURE_DEPENDS *.html *.css *.js *.svg)
topicconf_embed(topicconf_console ${assets})
list(TRANSFORM assets REPLACE "^.*/(.*)$" "{\"\\1\",\n#include \"\\1.inc\"\n},\n" OUTPUT_VARIABLE rows)
list(JOIN rows "" table)
file(CONFIGURE OUTPUT embedded/console_assets.inc CONTENT "@table@" @ONLY)
