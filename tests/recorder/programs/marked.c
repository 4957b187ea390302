/* Uses all of tracelathe.h, and has a leak and a reread. It is valid as C and as C++. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tracelathe.h"

#define N_FRAMES 5

static void *volatile kept;

__attribute__ ((noinline)) static void
load_texture (void)
{
  static char pixels[65536];
  FILE *file = fopen ("stone.bin", "rb");

  if (file == NULL || fread (pixels, 1, sizeof pixels, file) != sizeof pixels) /* reread */
    abort ();
  fclose (file);
}

__attribute__ ((noinline)) static void
spawn_enemy (void)
{
  kept = malloc (1000); /* leak */
}

static void *
run_job (void *saved)
{
  TRACELATHE_RESTORE_METADATA (*(TracelatheMetadata *) saved);
  TRACELATHE_METADATA ("Asset", "Stone");
  TRACELATHE_SCOPE ("Load");

  load_texture ();
  return NULL;
}

int
main (void)
{
  tracelathe_bookmark ("Start");
  for (int frame = 0; frame < N_FRAMES; frame++)
    {
      TRACELATHE_METADATA ("Level", "Cave");
      TracelatheMetadata saved = tracelathe_metadata_save ();
      pthread_t worker;

      tracelathe_frame ();
      tracelathe_scope_begin ("Tick");
      spawn_enemy ();
      pthread_create (&worker, NULL, run_job, &saved);
      pthread_join (worker, NULL);
      tracelathe_counter ("Enemies", frame + 1.5);
      tracelathe_scope_end ();
    }
  tracelathe_frame ();
  return tracelathe_is_recording () ? 0 : 3;
}
