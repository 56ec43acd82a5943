# What the build needs, each with its least version and its package on Debian and on RHEL. Whatever is missing is told
# in one message. `./dev test-range` builds with these versions, and with the newest.

function(check_version name least found debian rhel)
  if(NOT found)
    set(state "not found")
  elseif(found VERSION_LESS least)
    set(state "found only ${found}")
  else()
    message(STATUS "Found ${name} ${found} (least: ${least})")
    return()
  endif()
  if(least)
    string(APPEND name " ${least} or later")
  endif()
  set(missing "${missing}  ${name}: ${state} (apt: ${debian}, dnf: ${rhel})\n" PARENT_SCOPE)
endfunction()

macro(need_package name least debian rhel)
  find_package(${name} CONFIG QUIET)
  check_version(${name} ${least} "${${name}_VERSION}" ${debian} ${rhel})
endmacro()

macro(need_module name least debian rhel)
  # FindPkgConfig would keep its last answer, even after an upgrade.
  unset(${name}_FOUND CACHE)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${name})
  check_version(${name} ${least} "${${name}_VERSION}" ${debian} ${rhel})
endmacro()

# For what tells no version.
macro(need_file name path debian rhel)
  if(NOT EXISTS "${path}")
    check_version(${name} "" "" ${debian} ${rhel})
  endif()
endmacro()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  check_version(GCC 11 ${CMAKE_CXX_COMPILER_VERSION} g++ gcc-c++)
endif()
find_package(PkgConfig QUIET)
need_file(pkg-config "${PKG_CONFIG_EXECUTABLE}" pkg-config pkgconf-pkg-config)

need_package(CLI11        2.1    libcli11-dev      cli11-devel)
need_package(fmt          8.1    libfmt-dev        fmt-devel)
need_module(hwloc         2.4    libhwloc-dev      hwloc-devel)
need_module(libarchive    3.5    libarchive-dev    libarchive-devel)
need_module(libibumad     3.2    libibumad-dev     rdma-core-devel)
need_module(libibverbs    1.11   libibverbs-dev    rdma-core-devel)  # rdma-core 32
need_module(libmicrohttpd 0.9.72 libmicrohttpd-dev libmicrohttpd-devel)
need_module(libutf8proc   2.3    libutf8proc-dev   utf8proc-devel)   # as release 2.5 calls itself
need_module(libzstd       1.4    libzstd-dev       libzstd-devel)
need_module(ncursesw      6.2    libncurses-dev    ncurses-devel)
need_module(nettle        3.6    nettle-dev        nettle-devel)
need_module(RapidJSON     1.1    rapidjson-dev     rapidjson-devel)
need_module(sqlite3       3.34   libsqlite3-dev    sqlite-devel)
need_module(zlib          1.2.11 zlib1g-dev        zlib-devel)
find_library(CSV_LIBRARY csv)
need_file(libcsv "${CSV_LIBRARY}" libcsv-dev libcsv-devel)

if(BUILD_TESTING)
  set(missing_for_tools "${missing}")
  need_package(GTest 1.11 libgmock-dev gmock-devel)
  need_module(libibmad 5.3 libibmad-dev rdma-core-devel)
  find_program(PYTEST NAMES pytest-3 pytest)
  need_file(pytest "${PYTEST}" python3-pytest python3-pytest)
  if(NOT "${missing}" STREQUAL "${missing_for_tools}")
    string(APPEND missing "Only the tests need GTest, libibmad and pytest: -DBUILD_TESTING=OFF leaves them out.\n")
  endif()
endif()

if(missing)
  message(FATAL_ERROR "fabric-inspect cannot be built without:\n${missing}See docs/installing.md.")
endif()

find_package(Threads REQUIRED)
add_library(dependencies INTERFACE)
target_link_libraries(dependencies INTERFACE
  PkgConfig::hwloc PkgConfig::libarchive PkgConfig::libibumad PkgConfig::libmicrohttpd PkgConfig::libutf8proc
  PkgConfig::libzstd PkgConfig::nettle PkgConfig::RapidJSON PkgConfig::sqlite3 PkgConfig::zlib
  ${CSV_LIBRARY} ${CMAKE_DL_LIBS} Threads::Threads)
if(FABRIC_INSPECT_PORTABLE)
  add_subdirectory(packaging/portable)
else()
  target_link_libraries(dependencies INTERFACE fmt::fmt PkgConfig::libibverbs)
endif()
