// Built in many ways by the tests. It needs no library, so that any target links.

#include "shapes.h"

extern "C" int
start (int count)
{
  return shapes::Box<int>{ count, count }.measure (count) + shapes::stack (count);
}
