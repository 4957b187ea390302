/* Threads that measure their own time off the CPU. Each prints its name, and that time in nanoseconds. */

#include <pthread.h>
#include <stdio.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static long long
read_clock (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void
nap (long milliseconds)
{
  nanosleep (&(struct timespec){ 0, milliseconds * 1000000 }, NULL);
}

__attribute__ ((noinline)) static void
take_contended_lock (void)
{
  pthread_mutex_lock (&lock);
  pthread_mutex_unlock (&lock);
}

__attribute__ ((noinline)) static void
work_and_sleep (void)
{
  for (int i = 0; i < 10; i++)
    {
      for (long long end = read_clock (CLOCK_THREAD_CPUTIME_ID) + 5000000;
           read_clock (CLOCK_THREAD_CPUTIME_ID) < end;)
        continue;
      nap (50);
    }
}

static void *
run (void *data)
{
  const char *name = data;
  long long start = read_clock (CLOCK_MONOTONIC);

  pthread_setname_np (pthread_self (), name);
  (*name == 'w' ? take_contended_lock : work_and_sleep) ();
  printf ("%s %lld\n", name, read_clock (CLOCK_MONOTONIC) - start - read_clock (CLOCK_THREAD_CPUTIME_ID));
  return NULL;
}

int
main (void)
{
  pthread_t waiter, sleeper;

  pthread_mutex_lock (&lock);
  pthread_create (&waiter, NULL, run, "waiter");
  pthread_create (&sleeper, NULL, run, "sleeper");
  nap (700);
  pthread_mutex_unlock (&lock);
  pthread_join (waiter, NULL);
  pthread_join (sleeper, NULL);
  return 0;
}
