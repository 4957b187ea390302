/* What a system call does to files, on any architecture. Traces store these numbers, so they never change. */

#pragma once

typedef enum
{
  TL_CALL_OTHER = 0,   /* it is only counted */
  TL_CALL_INHERIT = 1, /* no call: the descriptor was open when the recording began */
  TL_CALL_OPEN = 2,
  TL_CALL_RELEASE = 3, /* a close has begun, so another thread can be given the descriptor */
  TL_CALL_CLOSE = 4,
  TL_CALL_CLOSE_RANGE = 5,
  TL_CALL_TRANSFER = 6, /* it reads from the first descriptor, writes to the second, or both */
  TL_CALL_SEEK = 7,
  TL_CALL_DUPLICATE = 8,
  TL_CALL_SET_CLOSE_ON_EXEC = 9,
  TL_CALL_SET_APPEND = 10,
  TL_CALL_STAT = 11,
  TL_CALL_TRUNCATE = 12,
  TL_CALL_RENAME = 13,
  TL_CALL_REMOVE = 14,
  TL_CALL_SYNC = 15,
  TL_CALL_MAP = 16,
  TL_CALL_LIST = 17,
  TL_CALL_CHANGE_FOLDER = 18,
  TL_CALL_EXEC = 19,
  TL_CALL_UPKEEP = 20, /* only its time is kept; see TlFileUpkeep */
  TL_N_CALL_KINDS
} TlCallKind;

/* The calls of the kind TL_CALL_UPKEEP. Newer architectures lack those of the second list. */
/* clang-format off */
#define TL_FOR_EACH_UPKEEP_CALL(X) \
  X (mkdirat) X (mknodat) X (linkat) X (symlinkat) X (fchmod) X (fchmodat) X (fchown) X (fchownat) \
  X (utimensat) X (truncate) X (fallocate) X (fadvise64) X (readahead) X (flock) X (sync) X (msync) \
  X (statfs) X (fstatfs) X (getxattr) X (lgetxattr) X (fgetxattr) X (listxattr) X (llistxattr) \
  X (flistxattr) X (setxattr) X (lsetxattr) X (fsetxattr)
#define TL_FOR_EACH_OLD_UPKEEP_CALL(X) \
  X (mkdir) X (mknod) X (link) X (symlink) X (chmod) X (chown) X (lchown) X (utime) X (utimes)
/* clang-format on */

typedef enum
{
  TL_CALL_CLOSES_ON_EXEC = 1 << 0,
  TL_CALL_APPENDS = 1 << 1,
  TL_CALL_EMPTIES = 1 << 2,       /* after this open the file is empty */
  TL_CALL_AS_LOADER = 1 << 3,     /* the open has the flags that the dynamic loader uses */
  TL_CALL_ON_SPECIAL = 1 << 4,    /* a stat found a FIFO or a device */
  TL_CALL_HAS_NO_RESULT = 1 << 5, /* it had not returned when it was recorded */
  TL_CALL_SYNCS_WRITES = 1 << 6,  /* the open has O_SYNC or O_DSYNC */
  TL_CALL_SHARES_WRITES = 1 << 7  /* the mapping is writable and shared */
} TlCallFlags;

/* In place of a descriptor. The first is the kernel's AT_FDCWD. */
#define TL_WORKING_FOLDER (-100)
#define TL_NO_DESCRIPTOR (-1)
