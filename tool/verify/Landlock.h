// Landlock's interface. The kernel headers that go with glibc 2.28 are older than it, though the
// kernel that runs the program may not be.
#pragma once

#include <cstdint>
#include <sys/syscall.h>

#ifndef SYS_landlock_create_ruleset
#define SYS_landlock_create_ruleset 444
#define SYS_landlock_add_rule 445
#define SYS_landlock_restrict_self 446
#endif

#if __has_include(<linux/landlock.h>)
#include <linux/landlock.h>
#else
// NOLINTBEGIN(readability-identifier-naming)
struct landlock_ruleset_attr {
  uint64_t handled_access_fs;
};

struct [[gnu::packed]] landlock_path_beneath_attr {
  uint64_t allowed_access;
  int32_t parent_fd;
};

constexpr uint64_t LANDLOCK_CREATE_RULESET_VERSION = 1, LANDLOCK_RULE_PATH_BENEATH = 1;
constexpr uint64_t LANDLOCK_ACCESS_FS_WRITE_FILE = 1 << 1, LANDLOCK_ACCESS_FS_REMOVE_DIR = 1 << 4,
                   LANDLOCK_ACCESS_FS_REMOVE_FILE = 1 << 5, LANDLOCK_ACCESS_FS_MAKE_CHAR = 1 << 6,
                   LANDLOCK_ACCESS_FS_MAKE_DIR = 1 << 7, LANDLOCK_ACCESS_FS_MAKE_REG = 1 << 8,
                   LANDLOCK_ACCESS_FS_MAKE_SOCK = 1 << 9, LANDLOCK_ACCESS_FS_MAKE_FIFO = 1 << 10,
                   LANDLOCK_ACCESS_FS_MAKE_BLOCK = 1 << 11, LANDLOCK_ACCESS_FS_MAKE_SYM = 1 << 12;
// NOLINTEND(readability-identifier-naming)
#endif
