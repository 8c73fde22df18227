# A project that has no CUDA language, and runs the nvcc that FindCUDAToolkit found.
cmake_minimum_required(VERSION 3.24)
project(scale CXX)
find_package(CUDAToolkit 12 REQUIRED)

set(source ${PROJECT_SOURCE_DIR}/../src/scale.cu)
add_custom_command(OUTPUT scale.o DEPFILE scale.d
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -MD -c ${source} -o scale.o VERBATIM)
add_library(scale STATIC scale.o)
set_target_properties(scale PROPERTIES LINKER_LANGUAGE CXX)
add_executable(program ../src/main.cpp)
target_link_libraries(program scale CUDA::cudart)
add_executable(static_program ../src/main.cpp)
target_link_libraries(static_program scale CUDA::cudart_static)
