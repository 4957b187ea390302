/* Wastes file activity in each known way, once, on the files of the working folder. A test finds the lines by
 * the comments at their ends. */

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static char buffer[65536];

static long
load_cleanly (void)
{
  int file = open ("clean.bin", O_RDONLY);
  long total = 0;

  for (long size; (size = read (file, buffer, sizeof buffer)) > 0;)
    total += size;
  return total + close (file);
}

static long
read_twice (void)
{
  int file = open ("twice.bin", O_RDONLY);
  long total = read (file, buffer, sizeof buffer);

  lseek (file, 0, SEEK_SET);
  total += read (file, buffer, 50000); /* reread */
  return total + close (file);
}

static long
nibble (void)
{
  int file = open ("tiny.bin", O_RDONLY);
  long total = 0;

  for (int i = 0; i < 200; i++)
    total += read (file, buffer, 16); /* tiny-reads */
  return total + close (file);
}

static long
jump_about (void)
{
  int file = open ("scattered.bin", O_RDONLY);
  long total = 0;

  for (long i = 0; i < 32; i++)
    total += pread (file, buffer, 8192, i * 7 % 32 * 8192); /* scattered-reads */
  return total + close (file);
}

static void
open_often (void)
{
  for (int i = 0; i < 20; i++)
    close (open ("often.bin", O_RDONLY)); /* repeated-opens */
}

static long
search (void)
{
  long total = 0;

  for (int i = 0; i < 12; i++)
    {
      snprintf (buffer, sizeof buffer, "mods/%d/settings.ini", i);
      total += open (buffer, O_RDONLY); /* failed-opens */
    }
  return total;
}

int
main (void)
{
  long total = load_cleanly () + read_twice () + nibble () + jump_about () + search ();

  open_often ();
  total += open ("forgotten.bin", O_RDONLY); /* never-closed */
  return total == 0;
}
