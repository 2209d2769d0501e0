program: main.cu
	nvcc -O2 main.cu -o program
