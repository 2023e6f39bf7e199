# The compiler for glibc 2.28 and the libraries that scripts/dist-libraries prepares. Nothing else on the machine is
# found, so nothing else can end up among the product's needs.
get_filename_component(portable "${CMAKE_CURRENT_LIST_DIR}/../build/portable" ABSOLUTE)

set(CMAKE_C_COMPILER "${portable}/toolchain/bin/x86_64-conda-linux-gnu-gcc")
set(CMAKE_CXX_COMPILER "${portable}/toolchain/bin/x86_64-conda-linux-gnu-g++")

set(TOPICCONF_BUNDLED_PREFIX "${portable}/prefix")
set(CMAKE_PREFIX_PATH "${portable}/prefix")
set(CMAKE_FIND_ROOT_PATH "${portable}/prefix")
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_PATH} "")
set(ENV{PKG_CONFIG_LIBDIR} "${portable}/prefix/lib/pkgconfig:${portable}/prefix/share/pkgconfig")
