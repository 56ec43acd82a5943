cmake_minimum_required(VERSION 3.20)
project(fabric-inspect VERSION 0.2.0 DESCRIPTION "Read-only InfiniBand inspection toolkit" LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" ON)
option(FABRIC_INSPECT_WERROR "Treat warnings as errors" OFF)
option(FABRIC_INSPECT_PORTABLE "Link for the tarball of ./dev portable" OFF)

# Most of a file's time goes into templates that its neighbours use too, so this halves a build.
option(CMAKE_UNITY_BUILD "Compile each folder as one unit" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers leave members out on purpose.
add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                    -fno-semantic-interposition $<$<BOOL:${FABRIC_INSPECT_WERROR}>:-Werror>)
# GCC 12 reports these wrongly inside std::string, std::vector and std::optional, depending on what it inlines.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-array-bounds>"
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow;-Wno-stringop-overread>")
# GCC clears and copies a MAD or a port's counters with `rep`, which takes longer to start than libc does to finish.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
endif()
# Each tool loads only the libraries that it calls.
add_link_options(LINKER:--as-needed)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/folders.cmake)
include(cmake/precompiled.cmake)

add_custom_target(programs COMMENT "The tools and their manual, without the tests")
add_subdirectory(libfabric-inspect)
add_subdirectory(tools)
add_subdirectory(tui)
add_subdirectory(man)
include(cmake/install.cmake)
include(cmake/package.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
