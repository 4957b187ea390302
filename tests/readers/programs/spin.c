/* Burns time in known shares, under known callers, in two threads and a child. */

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__ ((noinline))

static volatile unsigned long sink;
static long rounds;

static inline __attribute__ ((always_inline)) void
spin (long count)
{
  for (long i = 0; i < count; i++)
    sink += i;
}

KEEP static void
heavy (void)
{
  spin (rounds * 3);
  getpid ();
}

KEEP static void
light (void)
{
  spin (rounds);
  getpid ();
}

KEEP static void
descend (int depth) /* NOLINT(misc-no-recursion) */
{
  if (depth > 0)
    descend (depth - 1);
  else
    heavy ();
  sink++;
}

KEEP static void *
work (void *unused)
{
  light ();
  return unused;
}

int
main (int argc, char **argv)
{
  pthread_t thread;

  rounds = argc > 1 ? strtol (argv[1], NULL, 10) : 0;
  if (fork () == 0)
    {
      light ();
      _exit (0);
    }
  pthread_create (&thread, NULL, work, NULL);
  descend (5);
  pthread_join (thread, NULL);
  return wait (NULL) < 0;
}
