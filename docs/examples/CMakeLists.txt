cmake_minimum_required(VERSION 3.16)
project(port-errors LANGUAGES CXX)

find_package(fabric-inspect REQUIRED)
add_executable(port-errors port_errors.cpp)
target_link_libraries(port-errors PRIVATE fabric-inspect::fabric-inspect)
