# Only running the shell shows that this is separate compilation.
program: main.cpp weekday.cu weekend.cu rates.cu
	nvcc `cat options.txt` -o $@ main.cpp weekday.cu weekend.cu rates.cu
