# Runs on CPack's staged tree, and arranges it as Debian's policy asks.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)

# A plugin belongs in a private folder. It finds its headers at ../share from where it really is.
set(private ${usr}/lib/cuda-migrate)
file(MAKE_DIRECTORY ${private}/lib ${private}/share)
file(RENAME ${usr}/lib/libCudaMigrateTidy.so ${private}/lib/libCudaMigrateTidy.so)
file(CREATE_LINK cuda-migrate/lib/libCudaMigrateTidy.so ${usr}/lib/libCudaMigrateTidy.so SYMBOLIC)
file(CREATE_LINK ../../../share/cuda-migrate ${private}/share/cuda-migrate SYMBOLIC)

set(changelog ${usr}/share/doc/cuda-migrate/changelog)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${changelog} "cuda-migrate (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * CHANGELOG.md in this folder lists the changes.

 -- ${CPACK_DEBIAN_PACKAGE_MAINTAINER}  ${date}
")
execute_process(COMMAND gzip -9n ${changelog} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u+w,go-w,a+rX ${usr} COMMAND_ERROR_IS_FATAL ANY)
