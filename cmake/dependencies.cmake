find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  hwloc libarchive libibumad libibverbs libutf8proc libzstd nettle sqlite3)
pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw)
