add_library(fabric-inspect STATIC)
folders_with(*.cpp layers)
list(REMOVE_ITEM layers api)
target_folders(fabric-inspect ${layers})
target_precompile_headers(fabric-inspect PRIVATE ${common_headers})
target_include_directories(fabric-inspect PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fabric-inspect PUBLIC dependencies)

# RapidJSON 1.1 adds to a null pointer whenever it starts a stack.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set_source_files_properties(json/parser.cpp json/writer.cpp PROPERTIES
                              COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()

# The page of `ibwalk --format html`, as one string literal.
file(GLOB page_parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/exports/html exports/html/*)
foreach(part IN LISTS page_parts)
  string(MAKE_C_IDENTIFIER ${part} name)
  file(READ exports/html/${part} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports/html/${part})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
file(CONFIGURE OUTPUT generated/html_page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
target_include_directories(fabric-inspect PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_subdirectory(api)
