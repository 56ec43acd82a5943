# The public library and the data files. Tools, completions and manual pages are installed where they are built.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/fabric-inspect)
install(TARGETS fabric-inspect-api EXPORT fabric-inspect INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY libfabric-inspect/api/include/ TYPE INCLUDE)
install(EXPORT fabric-inspect NAMESPACE fabric-inspect:: FILE fabric-inspect-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(fabric-inspect-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/fabric-inspect-config-version.cmake DESTINATION ${package_dir})

# Relative to the file itself, so that it holds under any --prefix.
file(RELATIVE_PATH pkgconfig_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/fabric-inspect.pc.in fabric-inspect.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/fabric-inspect.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(data_dir ${CMAKE_INSTALL_DATADIR}/fabric-inspect)
install(DIRECTORY docs/schemas monitoring DESTINATION ${data_dir} PATTERN *.service EXCLUDE PATTERN *.timer EXCLUDE
        PATTERN *_test.yml EXCLUDE)
install(FILES monitoring/ibdoctor@.service monitoring/ibdoctor@.timer DESTINATION lib/systemd/system)
# Each service also comes as a template, whose instance names a fabric's file.
foreach(unit ibmetrics ibtop-record)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS monitoring/${unit}.service)
  file(READ monitoring/${unit}.service text)
  string(REGEX REPLACE "\n(ExecStart=[a-z]+)" "\n\\1 --fabric %i" text "${text}")
  string(REGEX REPLACE "\n(Description=[^\n]+)" "\n\\1 (%i)" text "${text}")
  file(WRITE ${PROJECT_BINARY_DIR}/${unit}@.service "${text}")
  install(FILES monitoring/${unit}.service ${PROJECT_BINARY_DIR}/${unit}@.service DESTINATION lib/systemd/system)
endforeach()
install(FILES README.md TYPE DOC)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
