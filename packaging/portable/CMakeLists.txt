# How the tarball's programs are linked.

# Only the host's own libibverbs fits the host's providers. The loader looks in a filter's auxiliary library first, and
# goes on without it if there is none.
add_library(fabric-inspect-verbs SHARED verbs_fallback.cpp)
target_include_directories(fabric-inspect-verbs SYSTEM PUBLIC ${libibverbs_INCLUDE_DIRS})
target_compile_options(fabric-inspect-verbs PRIVATE -fPIC -fsemantic-interposition)
target_link_options(fabric-inspect-verbs PRIVATE LINKER:--auxiliary=libibverbs.so.1
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/verbs_fallback.map)
install(TARGETS fabric-inspect-verbs DESTINATION ${CMAKE_INSTALL_LIBDIR}/fabric-inspect)

# A program that links libfabric-inspect.so brings the host's libstdc++, which may be too old for it and for libfmt.so.
target_link_libraries(dependencies INTERFACE fabric-inspect-verbs fmt::fmt-header-only -static-libstdc++)
