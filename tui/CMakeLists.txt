add_library(tui STATIC)
target_folders(tui . model views widgets)
target_include_directories(tui PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tui PUBLIC tools-common PRIVATE PkgConfig::NCURSES)
# The macros of ncurses must not reach the other files.
set_source_files_properties(terminal.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(ibtop PRIVATE tui)
