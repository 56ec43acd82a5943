add_library(tools-common STATIC)
target_folders(tools-common common)
target_precompile_headers(tools-common REUSE_FROM fabric-inspect)
target_include_directories(tools-common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tools-common PUBLIC fabric-inspect PRIVATE CLI11::CLI11)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(common/command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS FABRIC_INSPECT_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON
  SKIP_PRECOMPILE_HEADERS ON)

# A folder with a main.cpp is a tool.
folders_with(main.cpp tools)
foreach(tool IN LISTS tools)
  add_executable(${tool})
  target_folders(${tool} ${tool})
  target_precompile_headers(${tool} REUSE_FROM fabric-inspect)
  target_link_libraries(${tool} PRIVATE tools-common)
  add_custom_command(TARGET ${tool} POST_BUILD BYPRODUCTS ${tool}.bash _${tool}
                     COMMAND ${tool} --completion bash > ${tool}.bash COMMAND ${tool} --completion zsh > _${tool})
  install(TARGETS ${tool})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${tool}.bash RENAME ${tool}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_${tool} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endforeach()
configure_file(selftest/fabric-inspect-selftest ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fabric-inspect-selftest COPYONLY)
install(PROGRAMS selftest/fabric-inspect-selftest TYPE BIN)
target_compile_definitions(ibmetrics PRIVATE FABRIC_INSPECT_VERSION="${PROJECT_VERSION}")
add_dependencies(programs tools-common ${tools})
