context:
  version: 0.2.0
  clang: 22.1.*

package:
  name: cuda-migrate
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    # conda's configuration files for Clang would link against the build environment.
    - export CC=$BUILD_PREFIX/bin/clang CFLAGS=--no-default-config
    - export CXX=$BUILD_PREFIX/bin/clang++ CXXFLAGS=--no-default-config
    - >-
      cmake -S . -B build -G Ninja -DBUILD_TESTING=OFF -DCUDA_MIGRATE_WERROR=OFF
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_RPATH="$PREFIX/lib"
      -DCUDA_MIGRATE_CLANG_HEADERS=../lib/clang/22
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - clangxx ${{ clang }}
    - libgcc-devel_${{ target_platform }} 14.*
    - libstdcxx-devel_${{ target_platform }} 14.*
    - sysroot_${{ target_platform }} 2.28.*
    - cmake
    - ninja
    - python
  host:
    - clangdev ${{ clang }}
    - llvmdev ${{ clang }}
    - libclang-cpp ${{ clang }}
    - libllvm22 ${{ clang }}
    - libgcc
    - libstdcxx
  run:
    - libllvm22 ${{ clang }}
    - libgcc >=14
    - libstdcxx >=14
    # Each parse reads Clang's headers, and these standard headers where the system has none.
    - clang-22 ${{ clang }}
    - libgcc-devel_${{ target_platform }}
    - libstdcxx-devel_${{ target_platform }}
    - sysroot_${{ target_platform }}

tests:
  - package_contents:
      bin: [cuda-migrate]
      files: [lib/libCudaMigrateTidy.so, share/man/man1/cuda-migrate.1.gz]
  - script:
      - test "$(cuda-migrate --version)" = "cuda-migrate ${{ version }}"
      - cp -r "$PREFIX/share/doc/cuda-migrate/examples/string-symbols" example
      - cuda-migrate check --no-cache --exit-zero example | grep string-symbol
      - cuda-migrate fix --no-cache example
      - cuda-migrate check --no-cache example
      - cuda-migrate undo example

about:
  summary: Updates old CUDA code and its build files for CUDA 13
  description: Finds and fixes what later CUDA Toolkits removed or changed, in sources and build files.
