cmake_minimum_required(VERSION 3.10)
project(scale CXX)
find_package(CUDA 11 REQUIRED)

cuda_select_nvcc_arch_flags(architectures Auto)
cuda_add_executable(program ../src/main.cpp ../src/scale.cu OPTIONS ${architectures})
