cmake_minimum_required(VERSION 3.24)
project(scale CXX)
include(CheckLanguage)
check_language(CUDA)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

add_executable(program src/main.cpp src/scale.cu)
target_include_directories(program PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
