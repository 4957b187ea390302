/* The files of this folder are built into both the recorder and the agent, which has no C library. Each of
 * the two defines tl_syscall6(). */

#pragma once

#include <glib.h>
#include <sys/syscall.h>

/* Returns a negative error number on failure. */
long tl_syscall6 (long number, long a, long b, long c, long d, long e, long f);

#define tl_syscall(...) tl_syscall_padded (__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define tl_syscall_padded(number, a, b, c, d, e, f, ...)                                                     \
  tl_syscall6 (number, (long) (a), (long) (b), (long) (c), (long) (d), (long) (e), (long) (f))

static inline gboolean
tl_syscall_failed (gint64 result)
{
  return result < 0 && result >= -4095;
}
