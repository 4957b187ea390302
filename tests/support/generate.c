/* tracelathe-generate TRACE N_SCOPES: writes a large trace of 64 threads, with irregular names, depths and
 * durations. It is the same for the same count. It prints each timer's true count, total and self time. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tl-writer.h"

#define N_THREADS 64
#define N_TIMERS 2000
#define N_MODULES 300
#define MODULE_SIZE (1 << 24)
#define N_CALLEES 6
#define MAX_DEPTH 12
#define FRAME_NS 16000000
#define START ((guint64) 1 << 50)
#define BATCH_SIZE 30000

typedef struct
{
  char *name;
  guint callees[N_CALLEES];
  guint64 count, total, self;
} Timer;

typedef struct
{
  TlWriter *writer;
  GRand *rand;
  Timer timers[N_TIMERS];
  guint64 n_left;
  guint n_callstacks;
  guint thread;
  GByteArray *batch;
  guint64 last_time;
} Generator;

static void
flush_batch (Generator *self)
{
  if (self->batch->len > 0)
    tl_writer_log (self->writer, self->thread, "CpuProfiler.EventBatchV3",
                   TL_ARRAY (self->batch->data, self->batch->len));
  g_byte_array_set_size (self->batch, 0);
  self->last_time = 0;
}

static void
record (Generator *self, guint64 time, guint timer_id)
{
  tl_writer_append_record (self->batch, time - self->last_time, timer_id);
  self->last_time = time;
  if (self->batch->len > BATCH_SIZE)
    flush_batch (self);
}

/* Small values are the likeliest. */
static double
draw_skewed (Generator *self)
{
  double value = g_rand_double (self->rand);

  return value * value * value;
}

static void
write_scope (Generator *self, guint index, guint64 start, guint64 end, guint depth)
{
  Timer *timer = &self->timers[index];
  guint n_children =
      depth < MAX_DEPTH ? g_rand_int_range (self->rand, depth < 2 ? 2 : 0, depth < 4 ? 6 : 3) : 0;
  guint64 time = start;

  self->n_left--;
  timer->count++;
  timer->total += end - start;
  timer->self += end - start;

  record (self, start, index + 1);
  for (; n_children > 0 && self->n_left > 0 && end - time > 200; n_children--)
    {
      guint64 from = time + (guint64) (draw_skewed (self) * (double) (end - time) / 8);
      double share = n_children == 1 ? 1 - draw_skewed (self) : 0.002 + 0.8 * draw_skewed (self);

      time = from + (guint64) (share * (double) (end - from));
      timer->self -= time - from;
      write_scope (self, timer->callees[(guint) (draw_skewed (self) * N_CALLEES)], from, time, depth + 1);
    }
  record (self, end, 0);
}

static void
declare_timers (Generator *self)
{
  static const char *const words[] = { "Tick",  "Anim",  "Mesh",   "Update", "Nav",  "Physics",
                                       "Scene", "Draw",  "Light",  "Audio",  "Task", "Cull",
                                       "World", "Actor", "Stream", "GC" };

  for (guint i = 0; i < N_TIMERS; i++)
    {
      GString *name = g_string_new (NULL);

      for (int n_words = g_rand_int_range (self->rand, 1, 7); n_words > 0; n_words--)
        g_string_append (name, words[g_rand_int_range (self->rand, 0, G_N_ELEMENTS (words))]);
      g_string_append_printf (name, "_%u", i);
      self->timers[i].name = g_string_free (name, FALSE);
      for (guint c = 0; c < N_CALLEES; c++)
        self->timers[i].callees[c] = g_rand_int_range (self->rand, 0, N_TIMERS);
      tl_writer_log (self->writer, 0, "CpuProfiler.EventSpec", { i + 1 }, TL_TEXT (self->timers[i].name),
                     { 0 }, { 0 });
    }
}

static void
declare_threads (Generator *self)
{
  for (guint i = 0; i < N_THREADS; i++)
    {
      g_autofree char *name = i == 0 ? g_strdup ("GameThread") : g_strdup_printf ("Worker #%u", i);

      tl_writer_log (self->writer, 0, "$Trace.ThreadInfo", { TL_FIRST_THREAD + i }, { i }, TL_TEXT (name));
    }
}

static guint64
get_module_base (guint module)
{
  return (guint64) (module + 1) * MODULE_SIZE;
}

/* No file has their symbols, but each is looked for. */
static void
declare_modules (Generator *self)
{
  tl_writer_log (self->writer, 0, "Diagnostics.ModuleInit", TL_TEXT ("dwarf"), { 0 });
  for (guint i = 0; i < N_MODULES; i++)
    {
      g_autofree char *name = g_strdup_printf ("libGenerated%u.so", i);

      tl_writer_log (self->writer, 0, "Diagnostics.ModuleLoad", TL_TEXT (name), { get_module_base (i) },
                     { MODULE_SIZE }, { 0 });
    }
}

static void
write_callstack (Generator *self)
{
  guint64 addresses[16];

  for (gsize i = 0; i < G_N_ELEMENTS (addresses); i++)
    {
      addresses[i] = get_module_base (g_rand_int_range (self->rand, 0, N_MODULES));
      addresses[i] += g_rand_int_range (self->rand, 1, MODULE_SIZE);
    }
  tl_writer_log (self->writer, TL_FIRST_THREAD, "Memory.CallstackSpec", { ++self->n_callstacks },
                 TL_ARRAY (addresses, sizeof addresses));
}

/* Returns the frame's end. */
static guint64
write_frame (Generator *self, guint64 start)
{
  double stretch = g_rand_int_range (self->rand, 0, 200) == 0 ? g_rand_double_range (self->rand, 2, 5)
                                                              : g_rand_double_range (self->rand, 0.7, 1.1);
  guint64 length = (guint64) (FRAME_NS * stretch);

  tl_writer_log (self->writer, TL_FIRST_THREAD, "Misc.BeginFrame", { start }, { 0 });
  for (guint i = 0; i < N_THREADS && self->n_left > 0; i++)
    {
      guint64 margin = i == 0 ? 0 : (guint64) (draw_skewed (self) * (double) length / 3);

      self->thread = TL_FIRST_THREAD + i;
      write_scope (self, i == 0 ? 0 : g_rand_int_range (self->rand, 1, 40), start + margin,
                   start + length - margin / 2, 0);
      flush_batch (self);
    }
  tl_writer_log (self->writer, TL_FIRST_THREAD, "Misc.EndFrame", { start + length }, { 0 });
  return start + length;
}

int
main (int argc, char **argv)
{
  static Generator self;
  FILE *file = argc == 3 ? fopen (argv[1], "wb") : NULL;
  gboolean written = TRUE;

  g_return_val_if_fail (file != NULL, 2);

  self.writer = tl_writer_new (START);
  self.rand = g_rand_new_with_seed (1);
  self.batch = g_byte_array_new ();
  self.n_left = strtoull (argv[2], NULL, 10);
  declare_timers (&self);
  declare_threads (&self);
  declare_modules (&self);

  for (guint64 time = START; self.n_left > 0 && written;)
    {
      g_autoptr (GBytes) bytes = NULL;

      time = write_frame (&self, time);
      write_callstack (&self);
      bytes = tl_writer_take_bytes (self.writer);
      written = fwrite (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 1, file) == 1;
    }

  for (const Timer *timer = self.timers; timer < self.timers + N_TIMERS; timer++)
    if (timer->count > 0)
      g_print ("%s,%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT "\n", timer->name,
               timer->count, timer->total, timer->self);

  return fclose (file) != 0 || !written;
}
