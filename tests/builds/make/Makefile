CUDA_HOME ?= /usr/local/cuda
NVCC := $(CUDA_HOME)/bin/nvcc
GENERATIONS = 80 90
NVCC_FLAGS = -O2 -DFACTOR=2 -Iinclude \
	$(foreach number,$(GENERATIONS),-gencode arch=compute_$(number),code=sm_$(number)) \
	-Xcompiler "-Wall -fPIC"

app: main.o factor.o scale.o
	$(NVCC) $(NVCC_FLAGS) $^ -o $@ $(LDFLAGS)

%.o: %.cu
	$(NVCC) $(NVCC_FLAGS) -dc $< -o $@

%.o: %.cpp
	$(CXX) $(CPPFLAGS) -Iinclude -I$(CUDA_HOME)/include -c $< -o $@
