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
# Frame pointers let perf show callers. Without interposition, calls within the plugin are inlined.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fno-omit-frame-pointer -fno-semantic-interposition")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# CMake would leave room for the installed run path with an empty entry, which means the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(Clang 22.1 CONFIG HINTS /usr/lib/llvm-22)
if(NOT Clang_FOUND)
  message(FATAL_ERROR "Clang 22's libraries were not found. Run scripts/install-dependencies.")
endif()

# Debian's Clang is on the loader's own path, and its packages may have no run path.
set(shared_clang libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
file(REAL_PATH ${LLVM_LIBRARY_DIR}/${shared_clang} linked_clang)
set(system_clang /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/${shared_clang})
if(EXISTS ${system_clang})
  file(REAL_PATH ${system_clang} system_clang)
endif()
if(NOT linked_clang STREQUAL system_clang)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

option(CUDA_MIGRATE_STATIC "Link Clang into the program, and leave out the clang-tidy plugin" OFF)
option(CUDA_MIGRATE_WERROR "Treat warnings as errors" ON)
set(CUDA_MIGRATE_CLANG_HEADERS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR} CACHE STRING
    "Clang's resource folder when the program runs; a relative path starts from the program's folder")

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(settings INTERFACE -Wall -Wextra $<$<BOOL:${CUDA_MIGRATE_WERROR}>:-Werror>
                       -Wno-c++26-extensions -Wno-c23-extensions -Wno-missing-field-initializers)
target_compile_definitions(settings INTERFACE PROJECT_VERSION="${PROJECT_VERSION}")
if(CUDA_MIGRATE_STATIC)
  # Clang's imported targets would bring in the shared LLVM. lld takes archives in any order.
  file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  find_library(STATIC_ZLIB libz.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
  find_library(STATIC_ZSTD libzstd.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
  target_link_libraries(settings INTERFACE ${archives} ${STATIC_ZLIB} ${STATIC_ZSTD} pthread rt dl)
  target_link_options(settings INTERFACE -fuse-ld=lld -static-libstdc++ -static-libgcc
                      LINKER:--gc-sections,--as-needed)
else()
  target_link_libraries(settings INTERFACE clang-cpp LLVM pthread rt dl)
endif()

function(add_precompiled target)
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE settings)
  target_precompile_headers(${target} PRIVATE ${ARGN}
    <llvm/ADT/SetVector.h> <llvm/ADT/StringExtras.h> <llvm/Support/FileSystem.h>
    <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h> <deque> <filesystem> <ranges> <set>
    matchers/model/Failure.h matchers/model/Rule.h matchers/source/Program.h)
endfunction()

# ASTMatchers.h would cost the compiler 20 s a file. Precompiled, it still costs clang-tidy 6 s, so
# the layers that see no AST go without it.
add_precompiled(precompiled-text)
add_precompiled(precompiled-ast
  <clang/ASTMatchers/ASTMatchFinder.h> <clang/Tooling/Transformer/RewriteRule.h>
  <clang/Tooling/Transformer/Stencil.h> <clang/AST/DynamicRecursiveASTVisitor.h>
  <clang/Lex/Preprocessor.h>)
set(text_layers matchers/model matchers/source matchers/project matchers/rules/build tool/project
  tool/machine tool/options tool/explain tool/write tool/engine tool/report tool/verify tool/server
  tool/doctor tool/cli)

# A layer is a folder. It may include the layers that it names and those below them, which the
# test `layers` checks. Its files are compiled in batches, which instantiate Clang's templates once
# and take a third of the time, so their local names must differ.
function(add_layer folder type)
  string(REPLACE / - target ${folder})
  string(REPLACE / - below "${ARGN}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(Main|Module)\\.cpp$")
  add_library(${target} ${type} ${sources})
  target_link_libraries(${target} PUBLIC settings ${below})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  if(folder IN_LIST text_layers)
    target_precompile_headers(${target} REUSE_FROM precompiled-text)
  else()
    target_precompile_headers(${target} REUSE_FROM precompiled-ast)
  endif()
  list(JOIN ARGN , folders)
  set_property(GLOBAL APPEND PROPERTY layers ${folder}:${folders})
endfunction()

add_layer(matchers/model STATIC)
add_layer(matchers/source STATIC matchers/model)
add_layer(matchers/ast STATIC matchers/source)
add_layer(matchers/project STATIC matchers/source)
add_layer(matchers/plan STATIC matchers/ast matchers/project)
add_layer(matchers/api STATIC matchers/plan)
add_layer(tool/project STATIC matchers/project)
add_layer(tool/machine STATIC tool/project)
add_layer(tool/options STATIC tool/machine matchers/api)
add_layer(tool/explain STATIC tool/machine matchers/api)
add_layer(tool/write STATIC tool/project)
add_layer(tool/frontend STATIC tool/project matchers/ast)
add_layer(tool/engine STATIC tool/frontend tool/write tool/options tool/explain)
add_layer(tool/report STATIC tool/engine)
add_layer(tool/verify STATIC tool/report)
add_layer(tool/server STATIC tool/report)
add_layer(tool/tidy STATIC tool/engine)
add_layer(tool/doctor STATIC tool/options)
add_layer(tool/cli STATIC tool/server tool/verify tool/doctor)

# Nothing refers to a rule, so its objects are linked whole and it registers itself.
add_library(rules INTERFACE)
file(GLOB families CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} matchers/rules/*)
foreach(family IN LISTS families)
  add_layer(${family} OBJECT matchers/api)
  string(REPLACE / - target ${family})
  target_link_libraries(rules INTERFACE ${target} $<TARGET_OBJECTS:${target}>)
endforeach()

# Each table is embedded, and named for its file.
file(GLOB_RECURSE tables CONFIGURE_DEPENDS matchers/api/tables/*.yaml)
foreach(table IN LISTS tables)
  cmake_path(GET table STEM library)
  string(REGEX MATCH "/generated/[^/]*$" generated ${table})
  string(COMPARE NOTEQUAL "${generated}" "" generated)
  string(APPEND texts "const char Text_${library}${generated}[] = {\n#embed \"${table}\"\n, 0};\n")
  string(APPEND list "{\"${library}\", ${generated}, Text_${library}${generated}},\n")
endforeach()
file(CONFIGURE OUTPUT api/Tables.inc CONTENT "${texts}const TableText Tables[] = {\n${list}};\n")
set_source_files_properties(matchers/api/Rows.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/api)
set_source_files_properties(tool/frontend/Toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "CLANG_HEADERS=\"${CUDA_MIGRATE_CLANG_HEADERS}\"")

add_executable(cuda-migrate tool/cli/Main.cpp)
target_link_libraries(cuda-migrate PRIVATE rules tool-cli)
install(TARGETS cuda-migrate)

# A plugin must share its Clang with clang-tidy.
if(CUDA_MIGRATE_STATIC)
  set_target_properties(tool-tidy PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  add_library(CudaMigrateTidy MODULE tool/tidy/Module.cpp)
  target_link_libraries(CudaMigrateTidy PRIVATE rules tool-tidy)
  install(TARGETS CudaMigrateTidy LIBRARY DESTINATION lib)
endif()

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
add_resources(matchers/rules/sdk/helpers include/sdk-parts)
add_resources(tool/report/page page)
add_resources(docs/rules rules)
add_subdirectory(packaging)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
option(CUDA_MIGRATE_FUZZ "Build the fuzzers" OFF)
if(CUDA_MIGRATE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
