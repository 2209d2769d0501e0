program: area/area fence/fence area/dry
	printf '#!/bin/sh\ncd "$$(dirname "$$0")" && area/area && fence/fence && area/dry\n' > $@
	chmod +x $@

area/area: area/main.cpp area/device.cu
	nvcc -o $@ area/main.cpp area/device.cu

fence/fence: fence/main.cpp fence/device.cu
	nvcc -o $@ fence/main.cpp fence/device.cu

area/dry: area/main.cpp lib/no_gpu.c
	$(CXX) -o $@ area/main.cpp lib/no_gpu.c
