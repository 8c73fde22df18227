project('scale', 'cpp', 'cuda', default_options: ['warning_level=2', 'cuda_std=c++17'])
cuda = dependency('cuda', version: '>=12', modules: ['cudart'])
executable('program', 'src/main.cpp', 'src/scale.cu', dependencies: cuda)
