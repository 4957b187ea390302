/* How the allocator library reaches the agent: ioctl (-1, TL_CONNECT_ALLOCATOR, &hooks). */

#pragma once

#include <stddef.h>

#define TL_CONNECT_ALLOCATOR 0x544c01ff

typedef struct
{
  /* @frame is the frame pointer of the function that the program called. */
  void (*allocated) (const void *block, size_t size, void *const *frame);
  void (*freed) (const void *block);
} TlAllocatorHooks;
