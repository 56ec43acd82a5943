# The Debian package: `cpack` in the build folder.
set(CPACK_GENERATOR DEB)
# The default reaches nobody: whoever hands the package on sets their own.
set(CPACK_PACKAGE_CONTACT "fabric-inspect maintainers <maintainers@fabric-inspect.invalid>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "read-only InfiniBand inspection toolkit")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Inventory (ibwalk), live monitoring (ibtop), firmware planning (ibfw),
verbs round trips (ibrtt), diagnosis (ibdoctor) and Prometheus metrics
(ibmetrics) for InfiniBand fabrics, with a C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ibverbs-providers, rdma-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "infiniband-diags, mstflint, slurm-client")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(packaging/debian_layout.cmake.in debian_layout.cmake @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/debian_layout.cmake)
include(CPack)
