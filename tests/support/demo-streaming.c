/* The demo game's tasks, and the packages that it loads through IoStore requests. */

#include "demo.h"

#include <stdio.h>

#define HEADER_SIZE 512
#define BACKEND 1
#define MESH_CLASS 1
#define EXPORT_BUNDLE 1

/* A castle of 160 by 90 pixels. */
static const char picture[] =
    "iVBORw0KGgoAAAANSUhEUgAAAKAAAABaAgMAAABCqLXBAAAADFBMVEWZwfF3dnsmomn1whH265+HAAAASUlEQVR42u3KIQoA"
    "IBAAQYvZr1ku+z//Zz7lUBBEsKmwGzaNc/RpQRV4E3qRvpFI7ANehtYMLeAjcAn4DEzaKkAgcAPzYUAg0KpSsrZgecVNTgAA"
    "AABJRU5ErkJggg==";

typedef struct _Task Task;

struct _Task
{
  const char *name;
  void (*run) (void);
  Task *next; /* which depends on this one */
  gboolean is_awaited;
  guint64 id;
  guint64 scheduled;
};

static GAsyncQueue *ready;
static GAsyncQueue *completed;
static GThread *worker;
static FILE *truth;
static Task last_task;

G_GNUC_PRINTF (1, 2)
static void
tell_truth (const char *format, ...)
{
  g_autofree char *line = NULL;
  va_list arguments;

  va_start (arguments, format);
  line = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (truth != NULL)
    fputs (line, truth);
}

/* The handle is free again after each request, as in the engine. */
static void
read_chunk (const char *package, guint64 size, gulong queue_us, gulong read_us)
{
  guint64 created = now (), started, ended;

  tl_writer_enter (writer, thread);
  LOG ("Metadata.Asset", TL_TEXT (strrchr (package, '/') + 1), TL_TEXT ("StaticMesh"), TL_TEXT (package));
  LOG ("IoStore.RequestCreate", { created }, { thread }, { g_str_hash (package) }, { EXPORT_BUNDLE }, { 0 },
       { size });
  tl_writer_leave (writer, thread);

  g_usleep (queue_us);
  started = now ();
  LOG ("IoStore.RequestStarted", { started }, { thread }, { BACKEND });
  g_usleep (read_us);
  ended = now ();
  LOG ("IoStore.RequestCompleted", { ended }, { thread }, { size });

  tell_truth ("request\t%s\t%lu\t%lu\t%lu\n", package, (gulong) (started - created),
              (gulong) (ended - started), (gulong) size);
}

static guint64
announce_package (const char *name)
{
  guint64 package = g_str_hash (name);

  LOG ("LoadTime.NewAsyncPackage", { package });
  LOG ("LoadTime.PackageSummary", { package }, { HEADER_SIZE }, TL_TEXT (name));
  return package;
}

/* It has one export, whose serialization waits for the package's chunk. */
static void
load_package (const char *name, guint64 size, gulong read_us)
{
  guint64 package = g_str_hash (name), object = package + 1, start = now (), created, ended;

  LOG ("LoadTime.BeginCreateExport", { start }, { package });
  g_usleep (100);
  created = now ();
  LOG ("LoadTime.EndCreateExport", { created }, { object }, { MESH_CLASS });

  LOG ("LoadTime.BeginSerializeExport", { created }, { object }, { size });
  read_chunk (name, size, read_us / 4, read_us);
  ended = now ();
  LOG ("LoadTime.EndSerializeExport", { ended });
  LOG ("LoadTime.DestroyAsyncPackage", { package });

  tell_truth ("package\t%s\t%lu\t%lu\n", name, (gulong) (size + HEADER_SIZE), (gulong) (ended - start));
}

static void
load_village (void)
{
  const guint64 request = 1;
  guint64 village, well;

  LOG ("LoadTime.BeginRequestGroup", TL_TEXT ("Village"), TL_ARRAY ("", 1));
  LOG ("LoadTime.BeginRequest", { now () }, { request });
  LOG ("LoadTime.EndRequestGroup", { 0 });
  village = announce_package ("/Game/Village/Houses");
  well = announce_package ("/Game/Village/Well");
  LOG ("LoadTime.AsyncPackageRequestAssociation", { village }, { request });
  LOG ("LoadTime.AsyncPackageImportDependency", { village }, { well });

  load_package ("/Game/Village/Well", 40000, 800);
  load_package ("/Game/Village/Houses", 3000000, 14000);
  LOG ("LoadTime.EndRequest", { now () }, { request });
}

void
streaming_load_synchronously (const char *package)
{
  LOG ("LoadTime.BeginRequest", { now () }, { 0 });
  LOG ("LoadTime.AsyncPackageRequestAssociation", { announce_package (package) }, { 0 });
  load_package (package, 200000, 2000);
  LOG ("LoadTime.EndRequest", { now () }, { 0 });
}

static void
work_briefly (void)
{
  g_usleep (400);
}

static void
schedule (Task *task)
{
  task->scheduled = now ();
  LOG ("TaskTrace.Scheduled", { task->scheduled }, { task->id });
  g_async_queue_push (ready, task);
}

static gpointer
run_worker (gpointer unused)
{
  start_thread (WORKER_THREAD, "Worker #0");
  for (Task *task; (task = g_async_queue_pop (ready)) != &last_task; g_free (task))
    {
      guint64 started = now (), finished;

      LOG ("TaskTrace.Started", { started }, { task->id });
      task->run ();
      finished = now ();
      LOG ("TaskTrace.Finished", { finished }, { task->id });
      LOG ("TaskTrace.Completed", { finished }, { task->id });
      tell_truth ("task\t%lu\t%s\t%lu\t%lu\n", (gulong) task->id, task->name,
                  (gulong) (started - task->scheduled), (gulong) (finished - started));

      if (task->next != NULL)
        schedule (task->next);
      if (task->is_awaited)
        g_async_queue_push (completed, &last_task);
    }

  return NULL;
}

static Task *
launch (Task task, Task *prerequisite)
{
  static guint64 n_tasks;
  Task *launched = g_memdup2 (&task, sizeof task);

  launched->id = n_tasks++;
  LOG ("TaskTrace.Launched", { now () }, { launched->id }, TL_TEXT (task.name));
  if (prerequisite != NULL)
    {
      LOG ("TaskTrace.SubsequentAdded", { now () }, { prerequisite->id }, { launched->id });
      prerequisite->next = launched;
    }

  return launched;
}

void
streaming_animate (void)
{
  Task *pose = launch ((Task){ "Pose", work_briefly }, NULL);

  launch ((Task){ "Cloth", work_briefly }, pose);
  schedule (pose);
}

/* @first leads to the task @awaited. */
static void
run_and_wait (Task *first, guint64 awaited)
{
  LOG ("TaskTrace.WaitingStarted", { now () }, TL_ARRAY (&awaited, sizeof awaited));
  BEGIN ("WaitUntilTasksComplete");
  schedule (first);
  g_async_queue_pop (completed);
  end ();
  LOG ("TaskTrace.WaitingFinished", { now () });
}

void
streaming_enter_village (void)
{
  Task *plan = launch ((Task){ "PlanStreaming", work_briefly }, NULL);

  run_and_wait (plan, launch ((Task){ "StreamVillage", load_village, .is_awaited = TRUE }, plan)->id);
}

void
streaming_take_screenshot (const char *name)
{
  gsize size;
  g_autofree guint8 *image = g_base64_decode (picture, &size);

  LOG ("Misc.ScreenshotHeader", { 0 }, TL_TEXT (name), { now () }, { 160 }, { 90 }, { 1 }, { size });
  LOG ("Misc.ScreenshotChunk", { 0 }, { 0 }, { size }, TL_ARRAY (image, size));
}

void
streaming_start (const char *truth_path)
{
  truth = truth_path != NULL ? fopen (truth_path, "we") : NULL;
  ready = g_async_queue_new ();
  completed = g_async_queue_new ();
  LOG ("IoStore.BackendName", { BACKEND }, TL_TEXT ("PakFile"));
  LOG ("LoadTime.ClassInfo", { MESH_CLASS }, TL_TEXT ("StaticMesh"));
  worker = g_thread_new ("worker", run_worker, NULL);
}

/* Once a task that was launched last has run, no other can still be scheduled. */
void
streaming_stop (void)
{
  Task *flush = launch ((Task){ "Flush", work_briefly }, NULL);

  run_and_wait (flush, launch ((Task){ "Exit", work_briefly, .is_awaited = TRUE }, flush)->id);
  g_async_queue_push (ready, &last_task);
  g_thread_join (worker);
  if (truth != NULL)
    fclose (truth);
}
