/* allocate COUNT: makes COUNT temporary blocks, and then a peak of 3,000,000 bytes in three. */

#include <stdlib.h>

static void *volatile blocks[3];

__attribute__ ((noinline)) static void
churn (long count)
{
  for (long i = 0; i < count; i++)
    {
      blocks[0] = malloc (24);
      free (blocks[0]);
    }
}

__attribute__ ((noinline)) static void
climb (void)
{
  blocks[0] = calloc (1000, 1000);
  blocks[1] = aligned_alloc (64, 1000000);
  blocks[2] = malloc (10);
  blocks[2] = realloc (blocks[2], 1000000);
  for (int i = 0; i < 3; i++)
    free (blocks[i]);
}

int
main (int argc, char **argv)
{
  churn (argc > 1 ? strtol (argv[1], NULL, 10) : 0);
  climb ();
  return 0;
}
