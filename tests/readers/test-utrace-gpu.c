/* Both forms of Unreal's GPU events, with known times. */

#include "tl-questions.h"
#include "tl-writer.h"

#define START 1000000
#define THREAD TL_FIRST_THREAD

/* The second compute queue of GPU 1. */
#define QUEUE 0x010101

static void
test_frames (void)
{
  TlWriter *writer = tl_writer_new (START);
  static const guint8 records[] = { 0 << 1 | 1, 7, 0, 0, 0, 2 << 1 | 1, 8, 0, 0, 0, 3 << 1, 5 << 1 };
  g_autoptr (TlSnapshot) snapshot = NULL;

  tl_writer_log (writer, THREAD, "GpuProfiler.EventSpec", { 7 }, TL_ARRAY ("S\0c\0e\0n\0e", 10));
  tl_writer_log (writer, THREAD, "GpuProfiler.Frame", { -(guint64) 4000 }, { 5010 },
                 TL_ARRAY (records, sizeof records));
  tl_writer_log (writer, THREAD, "GpuProfiler.EventSpec", { 8 }, TL_ARRAY ("F\0o\0g", 6));
  snapshot = tl_test_load (tl_writer_free_to_bytes (writer));

  tl_assert_answer (snapshot, "slices", "track depth name start_ns duration_ns",
                    "GPU0-Graphics0,0,Scene,10000,10000;GPU0-Graphics0,1,Fog,12000,3000;");
}

static void
test_queues (void)
{
  TlWriter *writer = tl_writer_new (START);
  g_autoptr (TlSnapshot) snapshot = NULL;

  tl_writer_log (writer, THREAD, "GpuProfiler.QueueSpec", { QUEUE }, TL_TEXT ("Compute"));
  tl_writer_log (writer, THREAD, "GpuProfiler.EventBreadcrumbSpec", { 3 }, TL_TEXT ("Shadows"), TL_TEXT (""),
                 TL_TEXT ("\x65Light"));
  tl_writer_log (writer, THREAD, "GpuProfiler.EventEndBreadcrumb", { QUEUE }, { START + 5 });
  tl_writer_log (writer, THREAD, "GpuProfiler.EventBeginWork", { QUEUE }, { START + 100 }, { START + 40 });
  tl_writer_log (writer, THREAD, "GpuProfiler.EventBeginBreadcrumb", { 3 }, { QUEUE }, { 0 }, TL_TEXT (""));
  tl_writer_log (writer, THREAD, "GpuProfiler.EventBeginBreadcrumb", { 3 }, { QUEUE }, { START + 110 },
                 TL_TEXT ("\x04"));
  tl_writer_log (writer, THREAD, "GpuProfiler.EventEndBreadcrumb", { QUEUE }, { START + 150 });
  tl_writer_log (writer, THREAD, "GpuProfiler.EventEndWork", { QUEUE }, { START + 200 });
  tl_writer_log (writer, THREAD, "GpuProfiler.EventWait", { QUEUE }, { START + 190 }, { START + 300 });
  tl_writer_log (writer, THREAD, "GpuProfiler.EventStats", { QUEUE }, { 2 }, { 20 });
  tl_writer_log (writer, THREAD, "GpuProfiler.EventStats", { QUEUE }, { 3 }, { 30 });
  tl_writer_log (writer, THREAD, "GpuProfiler.EventFrameBoundary", { QUEUE }, { 9 });
  snapshot = tl_test_load (tl_writer_free_to_bytes (writer));

  tl_assert_answer (
      snapshot, "slices", "track name start_ns duration_ns arguments",
      "GPU1-Compute1 Work,GpuWork,100,100,Frame=0;GPU1-Compute1,Shadows,110,40,Light=4;GPU1-Compute1 "
      "Work,GpuWait,200,100,Frame=0;");
  tl_assert_answer (snapshot, "gpu-ops", "device duration_ns launch_latency_ns", "1,100,60;");
  tl_assert_answer (snapshot, "counters", "name value",
                    "NumDraws_GPU1_Compute_1,5;NumPrimitives_GPU1_Compute_1,50;");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/utrace/gpu/frames", test_frames);
  g_test_add_func ("/utrace/gpu/queues", test_queues);
  return g_test_run ();
}
