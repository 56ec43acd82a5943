# What other programs link. The tools have the whole library built in.
add_library(fabric-inspect-api SHARED fabric.cpp)
add_library(fabric-inspect::fabric-inspect ALIAS fabric-inspect-api)
target_include_directories(fabric-inspect-api PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(fabric-inspect-api INTERFACE cxx_std_17)
target_link_libraries(fabric-inspect-api PRIVATE fabric-inspect)
target_link_options(fabric-inspect-api PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# A struct that grows changes the binary interface, so each minor release has a soname of its own.
set_target_properties(fabric-inspect-api PROPERTIES OUTPUT_NAME fabric-inspect EXPORT_NAME fabric-inspect
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_dependencies(programs fabric-inspect-api)
