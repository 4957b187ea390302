/* The findings that strace cannot plant: those of frames, and of offsets that cannot be trusted. */

#include "tl-questions.h"
#include "tl-writer.h"

#define START 1000000
#define MILLISECOND G_GUINT64_CONSTANT (1000000)
#define GAME TL_FIRST_THREAD
#define WORKER (TL_FIRST_THREAD + 1)

typedef struct
{
  TlWriter *writer;
  guint64 now;
} Game;

static void
open_file (Game *self, const char *path, guint64 handle)
{
  tl_writer_log (self->writer, WORKER, "PlatformFile.BeginOpen", { self->now }, TL_TEXT (path));
  tl_writer_log (self->writer, WORKER, "PlatformFile.EndOpen", { self->now += 10 }, { handle });
}

static void
close_file (Game *self, guint64 handle)
{
  tl_writer_log (self->writer, WORKER, "PlatformFile.BeginClose", { self->now }, { handle });
  tl_writer_log (self->writer, WORKER, "PlatformFile.EndClose", { self->now += 10 });
}

static void
read_file (Game *self, guint begins_on, guint ends_on, guint64 handle, guint64 offset, guint64 duration)
{
  tl_writer_log (self->writer, begins_on, "PlatformFile.BeginRead", { self->now }, { 1 }, { handle },
                 { offset }, { 8192 });
  tl_writer_log (self->writer, ends_on, "PlatformFile.EndRead", { self->now += duration }, { 1 }, { 8192 });
}

static void
test_blocked_frame (void)
{
  Game game = { tl_writer_new (START), START };
  g_autoptr (TlSnapshot) snapshot = NULL;

  open_file (&game, "blocking.pak", 1);
  open_file (&game, "streamed.pak", 2);
  read_file (&game, GAME, GAME, 2, 0, 50 * MILLISECOND);
  tl_writer_log (game.writer, GAME, "Misc.BeginFrame", { game.now }, { 0 });
  read_file (&game, GAME, GAME, 1, 0, 3 * MILLISECOND);
  read_file (&game, GAME, WORKER, 2, 8192, 4 * MILLISECOND);
  read_file (&game, WORKER, WORKER, 2, 16384, 5 * MILLISECOND);
  tl_writer_log (game.writer, GAME, "Misc.EndFrame", { game.now }, { 0 });
  tl_writer_log (game.writer, GAME, "Misc.BeginFrame", { game.now }, { 0 });
  read_file (&game, GAME, GAME, 2, 24576, MILLISECOND / 10);
  tl_writer_log (game.writer, GAME, "Misc.EndFrame", { game.now }, { 0 });
  close_file (&game, 1);
  close_file (&game, 2);
  snapshot = tl_test_load (tl_writer_free_to_bytes (game.writer));

  tl_assert_answer (snapshot, "findings", "kind subject cost_ns", "blocked-frame,blocking.pak,3000000;");
}

static TlSnapshot *
load_jumps (const char *platform)
{
  Game game = { tl_writer_new (START), START };

  tl_writer_log (game.writer, 0, "Diagnostics.Session2", TL_TEXT (platform), TL_TEXT ("Game"));
  open_file (&game, "level.pak", 1);
  for (guint64 i = 0; i < 15; i++)
    read_file (&game, WORKER, WORKER, 1, i * 3 % 10 * 8192, 100);
  close_file (&game, 1);
  return tl_test_load (tl_writer_free_to_bytes (game.writer));
}

static void
test_unreliable_offsets (void)
{
  g_autoptr (TlSnapshot) windows = load_jumps ("Win64");
  g_autoptr (TlSnapshot) mac = load_jumps ("Mac");

  tl_assert_answer (windows, "findings", "kind cost_ns bytes", "scattered-reads,900,73728;reread,500,40960;");
  tl_assert_answer (windows, "file-map path=level.pak match=reread", "offset", "0;24576;49152;73728;16384;");
  tl_assert_answer (windows, "file-sizes", "from_bytes count", "8192,15;");
  tl_assert_answer (mac, "findings", "kind", "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/waste/blocked-frame", test_blocked_frame);
  g_test_add_func ("/waste/unreliable-offsets", test_unreliable_offsets);
  return g_test_run ();
}
