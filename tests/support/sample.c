/* tracelathe-sample NAME [DEPTH]: prints a small trace with some of every kind of event, all called NAME. Its
 * scopes nest DEPTH deep. */

#include <stdio.h>

#include "tl-writer.h"

#define THREAD TL_FIRST_THREAD
#define START 1000
#define N_FRAMES 4
#define FRAME_LENGTH 10000000
#define MODULE_BASE 0x400000
#define LOG(event, ...) tl_writer_log (writer, THREAD, event, __VA_ARGS__)

static void
declare (TlWriter *writer, TlValue name)
{
  static const guint64 frames[] = { MODULE_BASE + 0x10, MODULE_BASE + 0x1020 };

  LOG ("$Trace.ThreadInfo", { THREAD }, { 0 }, name);
  LOG ("Diagnostics.Session2", name, name);
  LOG ("Diagnostics.ModuleInit", TL_TEXT ("dwarf"), { 0 });
  LOG ("Diagnostics.ModuleLoad", name, { MODULE_BASE }, { 0x10000 }, TL_ARRAY (NULL, 0));
  LOG ("Misc.BookmarkSpec", { 1 }, name);
  LOG ("Counters.Spec", { 1 }, { 0 }, name);
  LOG ("Stats.Spec", { 1 }, name);
  LOG ("Logging.LogCategory", { 1 }, name);
  LOG ("Logging.LogMessageSpec", { 1 }, { 1 }, { 3 }, name);
  LOG ("GpuProfiler.QueueSpec", { 0 }, name);
  LOG ("GpuProfiler.EventBreadcrumbSpec", { 1 }, name, name, TL_ARRAY (NULL, 0));
  LOG ("Memory.Init", { 2 }, { 8 }, { 3 });
  LOG ("Memory.HeapSpec", { 0 }, { 0 }, { 1 }, name);
  LOG ("Memory.TagSpec", { 1 }, { G_MAXUINT32 }, name);
  LOG ("Memory.CallstackSpec", { 1 }, TL_ARRAY (frames, sizeof frames));
  LOG ("LLM.TrackerSpec", { 0 }, name);
  LOG ("LLM.TagsSpec", { 1 }, { 0 }, name);
}

static void
load_asset (TlWriter *writer, TlValue name, guint64 time)
{
  tl_writer_enter (writer, THREAD);
  LOG ("Metadata.Asset", name, name, name);
  LOG ("PlatformFile.BeginOpen", { time }, name);
  LOG ("PlatformFile.EndOpen", { time + 100 }, { 3 });
  LOG ("PlatformFile.BeginRead", { time + 200 }, { 1 }, { 3 }, { 0 }, { 1 << 20 });
  LOG ("PlatformFile.EndRead", { time + 900000 }, { 1 }, { 1 << 20 });
  LOG ("PlatformFile.BeginClose", { time + 900100 }, { 3 });
  LOG ("PlatformFile.EndClose", { time + 900200 });
  tl_writer_enter (writer, THREAD);
  LOG ("Memory.MemoryScope", { 1 });
  LOG ("Memory.Marker", { time });
  LOG ("Memory.AllocSystem", { time * 4096 }, { 1 }, { 100 }, { 0 });
  LOG ("Memory.AllocVideo", { 4096 }, { 1 }, { 100 }, { 0 });
  LOG ("Memory.FreeVideo", { 4096 }, { 1 });
  tl_writer_leave (writer, THREAD);
  tl_writer_leave (writer, THREAD);
}

static void
log_values (TlWriter *writer, guint64 time)
{
  static const guint64 tag = 1;

  LOG ("Misc.Bookmark", { time }, { 1 }, TL_ARRAY ("", 1));
  LOG ("Logging.LogMessage", { 1 }, { time }, TL_ARRAY ("", 1));
  LOG ("Counters.SetValueInt", { time }, { time }, { 1 });
  LOG ("LLM.TagValue", { 0 }, { time }, TL_ARRAY (&tag, sizeof tag), TL_ARRAY (&time, sizeof time));
  LOG ("GpuProfiler.EventBeginWork", { 0 }, { time + 10 }, { time });
  LOG ("GpuProfiler.EventBeginBreadcrumb", { 1 }, { 0 }, { time + 20 }, TL_ARRAY (NULL, 0));
  LOG ("GpuProfiler.EventEndBreadcrumb", { 0 }, { time + 2000000 });
  LOG ("GpuProfiler.EventEndWork", { 0 }, { time + 2000010 });
}

int
main (int argc, char **argv)
{
  g_autoptr (GBytes) trace = NULL;
  TlWriter *writer;
  guint64 depth;

  g_return_val_if_fail (argc > 1, 2);
  depth = argc > 2 ? g_ascii_strtoull (argv[2], NULL, 10) : 2;
  writer = tl_writer_new (START);
  declare (writer, TL_TEXT (argv[1]));
  for (guint64 time = START; time < START + N_FRAMES * FRAME_LENGTH; time += FRAME_LENGTH)
    {
      LOG ("Misc.BeginFrame", { time }, { 0 });
      LOG ("Misc.RegionBegin", { time }, TL_TEXT (argv[1]));
      for (guint64 i = 0; i < depth; i++)
        tl_writer_begin_scope (writer, THREAD, time + i, argv[1]);
      load_asset (writer, TL_TEXT (argv[1]), time + depth);
      log_values (writer, time + depth);
      for (guint64 i = depth; i > 0; i--)
        tl_writer_end_scope (writer, THREAD, time + FRAME_LENGTH - i);
      LOG ("Misc.RegionEnd", { time + FRAME_LENGTH - 1 }, TL_TEXT (argv[1]));
      LOG ("Misc.EndFrame", { time + FRAME_LENGTH - 1 }, { 0 });
    }
  trace = tl_writer_free_to_bytes (writer);
  return fwrite (g_bytes_get_data (trace, NULL), g_bytes_get_size (trace), 1, stdout) == 1 ? 0 : 1;
}
