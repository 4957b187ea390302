/* Allows itself only a few system calls, and then writes to "output". */

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALLOW(name)                                                                                          \
  BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

int
main (void)
{
  struct sock_filter filter[] = { BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
                                  ALLOW (openat), ALLOW (write), ALLOW (exit_group),
                                  BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS) };
  struct sock_fprog program = { sizeof filter / sizeof *filter, filter };

  if (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
      || prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    return 1;
  _exit (write (open ("output", O_WRONLY | O_CREAT, 0600), "inside", 6) != 6);
}
