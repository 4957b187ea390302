#include "shapes.h"

__attribute__ ((noinline)) int
shapes::stack (int count)
{
  int total = 0;

  for (int i = 0; i < count; i++)
    total += Box<long>{ i, total }.measure (i);
  return total;
}
