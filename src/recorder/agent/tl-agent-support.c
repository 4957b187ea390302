/* The little that the agent needs of a C library. */

#include <errno.h>
#include <time.h>

#include "recorder/agent/tl-agent.h"

#define PAUSE_NS 50000

static int (*read_clock) (clockid_t clock, struct timespec *time);

long
tl_syscall6 (long number, long a, long b, long c, long d, long e, long f)
{
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;

  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

static void *
copy_upwards (void *destination, const void *source, size_t size)
{
  void *next = destination;

  __asm__ volatile("rep movsb" : "+D"(next), "+S"(source), "+c"(size) : : "memory");
  return destination;
}

void *
memcpy (void *destination, const void *source, size_t size)
{
  return copy_upwards (destination, source, size);
}

void *
memmove (void *destination, const void *source, size_t size)
{
  if (destination <= source)
    return copy_upwards (destination, source, size);
  while (size-- > 0)
    ((volatile char *) destination)[size] = ((const char *) source)[size];
  return destination;
}

void *
memset (void *destination, int byte, size_t size)
{
  void *next = destination;

  __asm__ volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
  return destination;
}

size_t
strnlen (const char *text, size_t limit)
{
  size_t length = 0;

  while (length < limit && ((const volatile char *) text)[length] != '\0')
    length++;
  return length;
}

size_t
strlen (const char *text)
{
  return strnlen (text, G_MAXSSIZE);
}

void
tl_agent_find_clock (const Elf64_Ehdr *vdso)
{
  const char *image = (const char *) vdso;
  const Elf64_Shdr *sections = (const Elf64_Shdr *) (image + vdso->e_shoff);

  for (const Elf64_Shdr *section = sections; section < sections + vdso->e_shnum; section++)
    for (guint i = 0; section->sh_type == SHT_DYNSYM && i < section->sh_size / sizeof (Elf64_Sym); i++)
      {
        const Elf64_Sym *symbol = (const Elf64_Sym *) (image + section->sh_offset) + i;

        if (tl_has_prefix (image + sections[section->sh_link].sh_offset + symbol->st_name,
                           "__vdso_clock_gettime"))
          read_clock = (gconstpointer) (image + symbol->st_value);
      }
}

gint64
tl_agent_get_time (void)
{
  struct timespec now = { 0 };

  if (G_LIKELY (read_clock != NULL))
    read_clock (CLOCK_MONOTONIC, &now);
  else
    tl_syscall (SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

void
tl_agent_pause (void)
{
  struct timespec pause = { 0, PAUSE_NS };

  tl_syscall (SYS_nanosleep, &pause);
}

/* The kernel copies the signal mask before it finds that -1 is no way to apply one. */
gboolean
tl_agent_can_read (guint64 address)
{
  return address != 0 && tl_syscall (SYS_rt_sigprocmask, -1, address, NULL, sizeof (guint64)) != -EFAULT;
}
