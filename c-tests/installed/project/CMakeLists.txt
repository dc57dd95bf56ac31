# A user's project. The test puts the sources beside it.

cmake_minimum_required(VERSION 3.16)
project(user C)

find_package(gmpgpu REQUIRED)
find_package(gmpgpu REQUIRED) # As a subproject would.

add_executable(paillier paillier.c)
target_link_libraries(paillier PRIVATE gmpgpu::gmpgpu)

# As if another package had brought a GMP of its own, and came first.
add_library(other INTERFACE IMPORTED)
target_include_directories(other INTERFACE "${CMAKE_SOURCE_DIR}/other")

add_executable(twin twin.c)
target_link_libraries(twin PRIVATE gmpgpu::defer)
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.23)
  set_property(TARGET twin PROPERTY LINK_LIBRARIES other gmpgpu::defer)
endif()
