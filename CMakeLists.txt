cmake_minimum_required(VERSION 3.22)

# Serialize.h needs a compiler with structured binding packs, generated headers one with #embed,
# and Clang 22 is installed anyway.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER clang++-22 REQUIRED)
endif()
project(cuda-migrate VERSION 0.2.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# The time goes into Clang's library, so more optimisation would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE -O1)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(Clang 22.1 CONFIG HINTS /usr/lib/llvm-22)
if(NOT Clang_FOUND)
  message(FATAL_ERROR "Clang 22's libraries were not found. Run scripts/install-dependencies.")
endif()

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(settings INTERFACE -Wall -Wextra -Werror -Wno-c++26-extensions -Wno-c23-extensions
                       -Wno-missing-field-initializers)
target_compile_definitions(settings INTERFACE PROJECT_VERSION="${PROJECT_VERSION}")
target_link_libraries(settings INTERFACE clang-cpp LLVM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS matchers/*.cpp tool/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(Main|Module)\\.cpp$")
add_library(migration STATIC ${sources})
target_link_libraries(migration PUBLIC settings)
target_precompile_headers(migration PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h> <clang/AST/ExprCXX.h>
  <clang/AST/DynamicRecursiveASTVisitor.h> <clang/Lex/Preprocessor.h> <llvm/ADT/StringExtras.h>
  <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h> <deque> <filesystem> <ranges> <set>
  matchers/core/Failure.h matchers/core/Planner.h matchers/core/Unit.h)
set_source_files_properties(tool/frontend/Toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "CLANG_HEADERS=\"${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}\"")

add_executable(cuda-migrate tool/cli/Main.cpp)
target_link_libraries(cuda-migrate PRIVATE migration)

add_library(CudaMigrateTidy MODULE tool/tidy/Module.cpp)
target_link_libraries(CudaMigrateTidy PRIVATE migration)

# The program finds these relative to itself, in the build folder as in an installation.
function(add_resources folder name)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${folder} ${folder}/*)
  foreach(file IN LISTS files)
    configure_file(${folder}/${file} share/cuda-migrate/${name}/${file} COPYONLY)
  endforeach()
  if(files)
    install(DIRECTORY ${folder}/ DESTINATION share/cuda-migrate/${name})
  endif()
endfunction()
add_resources(tool/frontend/include include)
add_resources(matchers/sdk/helpers include/sdk-parts)
add_resources(tool/report/page page)
add_resources(docs/rules rules)
install(TARGETS cuda-migrate CudaMigrateTidy LIBRARY DESTINATION lib)
add_subdirectory(packaging)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
option(CUDA_MIGRATE_FUZZ "Build the fuzzers" OFF)
if(CUDA_MIGRATE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
