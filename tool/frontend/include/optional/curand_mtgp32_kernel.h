// Clang's CUDA wrapper includes this header of cuRAND, which a toolkit in parts may lack.
