/* Copies "input" to "output" through stdio. */

#include <stdio.h>

int
main (void)
{
  FILE *input = fopen ("input", "rb"), *output = fopen ("output", "wb");

  for (int byte; input != NULL && output != NULL && (byte = getc (input)) != EOF;)
    putc (byte, output);
  return input == NULL || output == NULL || fclose (input) != 0 || fclose (output) != 0;
}
