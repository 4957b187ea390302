/* workload frames|batch [FUNCTION]: a program with phases, which loads, plays and saves. FUNCTION does twice
 * its work. Each function is a timer too, printed for tracelathe-script. */

#include <stdio.h>
#include <string.h>
#include <time.h>

/* A share is a thousandth of a run of about a second. */
#define STEPS_PER_SHARE 300000L
#define N_FRAMES 200

static const char *doubled = "";
static volatile double value = 1;

static void
print_event (char letter, const char *name)
{
  static long start;
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  start = start != 0 ? start : now.tv_sec;
  printf ("%c 0 %ld %s\n", letter, (now.tv_sec - start) * 1000000000 + now.tv_nsec, name);
}

#define DEFINE_WORK(name)                                                                                    \
  __attribute__ ((noinline)) static void name (long steps)                                                   \
  {                                                                                                          \
    print_event ('B', #name);                                                                                \
    for (long i = strcmp (doubled, #name) == 0 ? -steps : 0; i < steps; i++)                                 \
      value = value * 1.0000001 + 1e-9;                                                                      \
    print_event ('E', "");                                                                                   \
  }

DEFINE_WORK (read_level)
DEFINE_WORK (build_meshes)
DEFINE_WORK (simulate)
DEFINE_WORK (animate)
DEFINE_WORK (render)
DEFINE_WORK (collect_garbage)
DEFINE_WORK (save_game)

int
main (int argc, char **argv)
{
  int has_frames = argc > 1 && strcmp (argv[1], "frames") == 0;

  doubled = argc > 2 ? argv[2] : "";
  read_level (50 * STEPS_PER_SHARE);
  for (int i = 0; i < 50; i++)
    build_meshes (STEPS_PER_SHARE);
  for (int i = 0; i < N_FRAMES; i++)
    {
      if (has_frames)
        print_event ('F', "");
      simulate (300 * STEPS_PER_SHARE / N_FRAMES);
      animate (50 * STEPS_PER_SHARE / N_FRAMES);
      render (400 * STEPS_PER_SHARE / N_FRAMES);
      if (i % 40 == 20)
        collect_garbage (10 * STEPS_PER_SHARE);
      if (has_frames)
        print_event ('f', "");
    }
  save_game (100 * STEPS_PER_SHARE);
  return 0;
}
