cmake_minimum_required(VERSION 3.18)
project(scale CUDA)

set(REAL double)
set(WITH_OFFSET ON)
configure_file(cmake/settings.h.cmake settings.h)
add_executable(program main.cu)
target_include_directories(program PRIVATE ${PROJECT_BINARY_DIR})
