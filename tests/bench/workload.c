/* A program with phases for bench.py: it loads, plays in frames, and saves. Each function is a timer too.
 *
 * Usage: workload TRACE frames|batch [FUNCTION]. FUNCTION does twice its work. */

#include <stdio.h>
#include <string.h>
#include <time.h>

/* In thousandths of a run of about a second. */
#define STEPS_PER_SHARE 300000L
#define N_FRAMES 200

static FILE *trace;
static const char *doubled = "";
static volatile double value = 1;

static double
read_microseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec * 1e6 + (double) now.tv_nsec / 1e3;
}

static void
write_slice (const char *name, const char *category, double start)
{
  fprintf (trace,
           "{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"cat\":\"%s\",\"name\":\"%s\",\"ts\":%.3f,\"dur\":%.3f},\n",
           category, name, start, read_microseconds () - start);
}

#define DEFINE_WORK(name)                                                                                    \
  __attribute__ ((noinline)) static void name (long steps)                                                   \
  {                                                                                                          \
    double start = read_microseconds ();                                                                     \
    for (long i = strcmp (doubled, #name) == 0 ? -steps : 0; i < steps; i++)                                 \
      value = value * 1.0000001 + 1e-9;                                                                      \
    write_slice (#name, "work", start);                                                                      \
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
  if (argc < 3 || (trace = fopen (argv[1], "w")) == NULL)
    return 2;
  doubled = argc > 3 ? argv[3] : "";
  fputs ("[\n", trace);

  read_level (50 * STEPS_PER_SHARE);
  for (int i = 0; i < 50; i++)
    build_meshes (STEPS_PER_SHARE);
  for (int i = 0; i < N_FRAMES; i++)
    {
      double start = read_microseconds ();
      char name[32];

      simulate (300 * STEPS_PER_SHARE / N_FRAMES);
      animate (50 * STEPS_PER_SHARE / N_FRAMES);
      render (400 * STEPS_PER_SHARE / N_FRAMES);
      if (i % 40 == 20)
        collect_garbage (10 * STEPS_PER_SHARE);
      snprintf (name, sizeof name, "ProfilerStep#%d", i);
      if (strcmp (argv[2], "frames") == 0)
        write_slice (name, "user_annotation", start);
    }
  save_game (100 * STEPS_PER_SHARE);

  fputs ("{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"name\":\"thread_name\",\"args\":{\"name\":\"main\"}}]\n",
         trace);
  return fclose (trace) != 0;
}
