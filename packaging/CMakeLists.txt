find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${share}/man/man1/cuda-migrate.1.gz
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/from_help.py $<TARGET_FILE:cuda-migrate> ${share}
  DEPENDS cuda-migrate from_help.py)
add_custom_target(manual ALL DEPENDS ${share}/man/man1/cuda-migrate.1.gz)

install(DIRECTORY ${share}/man ${share}/bash-completion ${share}/zsh DESTINATION share)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/cuda-migrate)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/cuda-migrate)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/debian/options.cmake)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "takes old CUDA code to a current toolkit")
set(CPACK_PACKAGE_DESCRIPTION "Finds and fixes what later CUDA Toolkits removed or changed, in sources and
build files. It parses the code with Clang, compiles the result with nvcc where
there is one, and reports what needs a manual change.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Each parse reads Clang's headers and the standard library's.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${LLVM_VERSION_MAJOR}-dev, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-tidy-${LLVM_VERSION_MAJOR}, make, cmake")
include(CPack)
