include(GoogleTest)

# Tests take longer to optimise than to run.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(test-support STATIC)
target_folders(test-support support)
target_precompile_headers(test-support PRIVATE ${common_headers} <gmock/gmock.h>)
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC tui GTest::gmock PkgConfig::libibmad)

# A folder with *_test.cpp files is one program, such as model-tests.
folders_with(*_test.cpp folders)
add_custom_target(unit-tests)
set(unit_timeout 120)
if(CMAKE_CXX_FLAGS_DEBUG MATCHES -fsanitize)
  set(unit_timeout 600)
  set(sanitized SANITIZED)
endif()
foreach(folder IN LISTS folders)
  add_executable(${folder}-tests)
  target_folders(${folder}-tests ${folder})
  target_precompile_headers(${folder}-tests REUSE_FROM test-support)
  target_link_libraries(${folder}-tests PRIVATE test-support GTest::gtest_main)
  gtest_discover_tests(${folder}-tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit TIMEOUT ${unit_timeout})
  add_dependencies(unit-tests ${folder}-tests)
endforeach()

target_compile_definitions(monitor-tests PRIVATE ${sanitized})
target_link_libraries(api-tests PRIVATE fabric-inspect::fabric-inspect)

# The fuzzers share most of their headers, so they are one unit in every build.
set_target_properties(fuzz-tests PROPERTIES UNITY_BUILD ON)
target_sources(fuzz-tests PRIVATE rtt/memory_device.cpp)
target_compile_definitions(fuzz-tests PRIVATE FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")
if(FABRIC_INSPECT_LIBFUZZER)
  get_target_property(sources fuzz-tests SOURCES)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  add_executable(fuzzer ${sources})
  set_target_properties(fuzzer PROPERTIES UNITY_BUILD_MODE GROUP)
  target_link_libraries(fuzzer PRIVATE test-support -fsanitize=fuzzer)
endif()

add_library(stand-in MODULE rig/stand_in.cpp support/current_clusters.cpp support/simulated_host.cpp)
target_include_directories(stand-in PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(stand-in PRIVATE fabric-inspect)

add_library(network-fs MODULE rig/network_fs.cpp)

add_executable(replay-capture rig/replay_capture.cpp capture/replay_transport.cpp)
target_include_directories(replay-capture PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(replay-capture PRIVATE tools-common)

add_executable(loop-profile bench/loop_profile.cpp rtt/memory_device.cpp)
target_include_directories(loop-profile PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(loop-profile PRIVATE -O2)
target_link_libraries(loop-profile PRIVATE fabric-inspect ${CMAKE_DL_LIBS})

foreach(name bare-loop sweep-cost)
  string(REPLACE - _ source bench/${name}.cpp)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -O2)
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE fabric-inspect)
endforeach()

add_executable(recording-size bench/recording_size.cpp)
target_link_libraries(recording-size PRIVATE test-support)

file(GLOB scripts CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME e2e.${name} COMMAND ${PYTEST} -q ${script})
  set_tests_properties(e2e.${name} PROPERTIES LABELS e2e TIMEOUT 900
                       ENVIRONMENT "FABRIC_INSPECT_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()
