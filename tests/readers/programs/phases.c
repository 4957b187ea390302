/* Opens a file before and after each of two phases of work, so that a profile can be checked against a log of
 * its system calls. */

#include <fcntl.h>
#include <unistd.h>

#define STEPS 60000000

static volatile unsigned long sum;

static __attribute__ ((noinline)) void
first_phase (void)
{
  for (long i = 0; i < STEPS; i++)
    sum += i;
}

static __attribute__ ((noinline)) void
second_phase (void)
{
  for (long i = 0; i < STEPS; i++)
    sum ^= i;
}

static void
mark (const char *name)
{
  close (open (name, O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
}

int
main (void)
{
  mark ("mark-0");
  first_phase ();
  mark ("mark-1");
  second_phase ();
  mark ("mark-2");
  return 0;
}
