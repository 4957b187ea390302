/* Allocates and writes to "output" on a small stack, below which lies a guard page. */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define PAGE ((size_t) 4096)
#define STACK_SIZE (2 * PAGE)

static int status = 1;
static void *volatile block;

static void
work (void)
{
  block = malloc (1000);
  status = write (open ("output", O_WRONLY | O_CREAT, 0600), "inside", 6) != 6;
}

int
main (void)
{
  char *pages = mmap (NULL, PAGE + STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ucontext_t outer, inner;

  mprotect (pages, PAGE, PROT_NONE);
  getcontext (&inner);
  inner.uc_stack = (stack_t){ .ss_sp = pages + PAGE, .ss_size = STACK_SIZE };
  inner.uc_link = &outer;
  makecontext (&inner, work, 0);
  swapcontext (&outer, &inner);
  return status;
}
