/* Does what a recorder could easily disturb, and prints what it finds. */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int ends[2];

static void
say (void *text)
{
  puts (text);
}

static void *
block (void *unused)
{
  char byte;

  pthread_cleanup_push (say, "cleaned up");
  printf ("read returned %zd\n", read (ends[0], &byte, 1));
  pthread_cleanup_pop (0);
  return unused;
}

static void
cancel_a_read (void)
{
  pthread_t thread;
  void *result;

  pthread_create (&thread, NULL, block, NULL);
  usleep (20000);
  pthread_cancel (thread);
  pthread_join (thread, &result);
  printf ("cancelled %d\n", result == PTHREAD_CANCELED);
}

static void
on_alarm (int number)
{
  int saved = errno;

  close (open ("from-handler", O_RDONLY));
  errno = saved;
}

static void
interrupt_calls (void)
{
  char byte;

  sigaction (SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
  setitimer (ITIMER_REAL, &(struct itimerval){ { 0, 500 }, { 0, 500 } }, NULL);
  printf ("interrupted %d\n", read (ends[0], &byte, 1) < 0 && errno == EINTR);
  for (int i = 0; i < 2000; i++)
    if (access ("missing", F_OK) == 0 || errno != ENOENT)
      abort ();
  setitimer (ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

static void
start_children (void)
{
  char *arguments[] = { "sh", "-c", "exit 7", NULL };
  pid_t child;
  int status;

  printf ("spawn %d\n", posix_spawnp (&child, "no-such-program", NULL, NULL, arguments, environ));
  posix_spawn (&child, "/bin/sh", NULL, NULL, arguments, NULL);
  printf ("child %d\n", waitpid (child, &status, 0) == child ? status : -1);
  if (fork () == 0)
    _exit (access ("from-child", F_OK) != 0);
  printf ("child %d\n", wait (&status) > 0 ? status : -1);
  printf ("more children %d\n", wait (NULL) > 0);
}

static void
describe_surroundings (void)
{
  DIR *descriptors = opendir ("/proc/self/fd");
  struct sigaction action;
  sigset_t mask;

  for (const struct dirent *entry; descriptors != NULL && (entry = readdir (descriptors)) != NULL;)
    printf ("descriptor %s\n", entry->d_name);
  sigprocmask (SIG_BLOCK, NULL, &mask);
  for (int number = 1; number < SIGSYS && sigaction (number, NULL, &action) == 0; number++)
    printf ("signal %d: %d %d\n", number, sigismember (&mask, number), action.sa_handler == SIG_IGN);
  for (char **variable = environ; *variable != NULL; variable++)
    puts (*variable);
}

int
main (void)
{
  if (pipe (ends) != 0)
    return 1;
  describe_surroundings ();
  cancel_a_read ();
  interrupt_calls ();
  start_children ();
  return 42;
}
