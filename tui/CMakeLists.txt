add_library(tui STATIC)
target_folders(tui . model views widgets)
target_include_directories(tui PUBLIC ${PROJECT_SOURCE_DIR})
target_precompile_headers(tui REUSE_FROM fabric-inspect)
target_link_libraries(tui PUBLIC tools-common PRIVATE ${ncursesw_LINK_LIBRARIES})
# The macros of ncurses must not reach the other files.
set_source_files_properties(terminal.cpp PROPERTIES COMPILE_OPTIONS "${ncursesw_CFLAGS}" SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(ibtop PRIVATE tui)
