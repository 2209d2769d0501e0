find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(tool $<TARGET_FILE:cuda-migrate>)
set(cache XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE rules tool-cli GTest::gmock GTest::gtest_main)
target_compile_definitions(unit-tests PRIVATE
  TOOL="${tool}" COMPILER="${CMAKE_CXX_COMPILER}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_precompile_headers(unit-tests PRIVATE <gmock/gmock.h> <llvm/ADT/StringExtras.h> <llvm/Support/Error.h>)
set_target_properties(unit-tests PROPERTIES UNITY_BUILD ON)
add_dependencies(unit-tests cuda-migrate)
include(GoogleTest)
gtest_discover_tests(unit-tests NO_PRETTY_VALUES PROPERTIES ENVIRONMENT ${cache})

find_program(LIT NAMES lit lit.py HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/build/utils/lit REQUIRED)
add_test(NAME lit COMMAND Python3::Interpreter ${LIT} -sv ${PROJECT_SOURCE_DIR}/lit-tests
         -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS_BINARY_DIR})
set_tests_properties(lit PROPERTIES PROCESSORS 2)

get_property(layers GLOBAL PROPERTY layers)
add_test(NAME layers COMMAND Python3::Interpreter tests/layers.py ${layers}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME compare-headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/api-tables/test.py)
set_tests_properties(compare-headers PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME install COMMAND ${PROJECT_SOURCE_DIR}/packaging/try ${PROJECT_BINARY_DIR})
add_test(NAME github-action COMMAND ${PROJECT_SOURCE_DIR}/packaging/action/try.py ${PROJECT_BINARY_DIR})

set(bundle ${PROJECT_BINARY_DIR}/round-trip)
add_test(NAME round-trip.migrate COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/round-trip/bundle ${tool} ${bundle})
set_tests_properties(round-trip.migrate PROPERTIES
  FIXTURES_SETUP bundle ENVIRONMENT ${cache} SKIP_RETURN_CODE 77)
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/round-trip/programs round-trip/programs/*)
foreach(program IN LISTS programs)
  add_test(NAME round-trip.${program} COMMAND bash ${bundle}/run ${program})
  set_tests_properties(round-trip.${program} PROPERTIES FIXTURES_REQUIRED bundle SKIP_RETURN_CODE 77)
endforeach()

set(textures ${PROJECT_BINARY_DIR}/few-texture-programs)
add_test(NAME texture-programs.migrate
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/texture-programs/bundle ${tool} ${textures} 8)
set_tests_properties(texture-programs.migrate PROPERTIES
  FIXTURES_SETUP textures ENVIRONMENT ${cache} SKIP_RETURN_CODE 77)
add_test(NAME texture-programs.run COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/texture-programs/run ${textures})
set_tests_properties(texture-programs.run PROPERTIES FIXTURES_REQUIRED textures SKIP_RETURN_CODE 77)

set(warps ${PROJECT_BINARY_DIR}/few-warp-programs)
add_test(NAME warp-programs.migrate
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/warp-programs/bundle ${tool} ${warps} 8)
set_tests_properties(warp-programs.migrate PROPERTIES
  FIXTURES_SETUP warps ENVIRONMENT ${cache} SKIP_RETURN_CODE 77)
add_test(NAME warp-programs.run COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/warp-programs/run ${warps})
set_tests_properties(warp-programs.run PROPERTIES FIXTURES_REQUIRED warps SKIP_RETURN_CODE 77)
