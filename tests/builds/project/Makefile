CUDA = $(CUDA_HOME)
NVCC = nvcc
RUNTIME = -lcudart

build/program: build/main.o build/scale.o
	$(CXX) $^ -L"$(CUDA)/lib64" -Wl,-rpath,"$(CUDA)/lib64" $(RUNTIME) -o $@
build/main.o: src/main.cpp
	$(CXX) -I"$(CUDA)/include" -MD -c $< -o $@
build/scale.o: src/scale.cu
	$(NVCC) -I"$(CUDA)/include" -arch=sm_70 -MD -MF build/scale.d -c $< -o $@

$(shell mkdir -p build)
-include build/*.d
