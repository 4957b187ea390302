/* tracelathe-demo TRACE ASSET...: a toy game that records itself. It really reads the files that it is given,
 * and its allocations have their real callstacks. */

#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <time.h>
#include <unistd.h>

#include "demo.h"

#define N_FRAMES 60
#define VILLAGE_FRAME 20
#define HITCH_FRAME 37
#define CHUNK_SIZE 2048
#define N_BANNERS 8
#define BANNER_SIZE 100001

enum
{
  LOG_WORLD = 1,
  LOG_STREAMING
};

enum
{
  WARNING = 3,
  DISPLAY
};

enum
{
  MARK_ENTER = 1,
  MARK_LEAVE
};

TlWriter *writer;
static GSList *banners;
_Thread_local guint thread;
static GAsyncQueue *frames_to_render;
static GAsyncQueue *assets_to_load;
static char no_more_work;

/* DEMO_REGRESSIONS plants a slowdown, a reread and a leak, for comparisons to find. */
static gboolean has_regressions;

guint64
now (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return (guint64) time.tv_sec * 1000000000 + time.tv_nsec;
}

void
end (void)
{
  tl_writer_end_scope (writer, thread, now ());
}

static void
work (const char *name, int microseconds)
{
  BEGIN (name);
  g_usleep (g_random_int_range (microseconds / 2, microseconds));
  end ();
}

static void
say (guint64 category, guint verbosity, const char *text)
{
  static _Atomic guint64 n_points;
  guint64 point = ++n_points;

  LOG ("Logging.LogMessageSpec", { point }, { category }, { verbosity }, TL_TEXT (text));
  LOG ("Logging.LogMessage", { point }, { now () }, TL_ARRAY ("", 1));
}

void
start_thread (guint id, const char *name)
{
  thread = id;
  LOG ("$Trace.ThreadInfo", { id }, { id }, TL_TEXT (name));
}

static int
log_module (struct dl_phdr_info *info, size_t size, void *unused)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  const char *name = *info->dlpi_name != '\0' ? info->dlpi_name : program;
  guint64 start = G_MAXUINT64, end_address = 0;
  TlValue build_id = { 0 };

  for (const ElfW (Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
    {
      const char *content = (const char *) (info->dlpi_addr + segment->p_vaddr);

      if (segment->p_type == PT_LOAD)
        {
          start = MIN (start, segment->p_vaddr);
          end_address = MAX (end_address, segment->p_vaddr + segment->p_memsz);
        }
      for (gsize at = 0; segment->p_type == PT_NOTE && at < segment->p_memsz;)
        {
          const ElfW (Nhdr) *note = (const void *) (content + at);

          at += sizeof *note + (note->n_namesz + 3) / 4 * 4;
          if (note->n_type == NT_GNU_BUILD_ID)
            build_id = TL_ARRAY (content + at, note->n_descsz);
          at += (note->n_descsz + 3) / 4 * 4;
        }
    }
  LOG ("Diagnostics.ModuleLoad", TL_TEXT (name), { info->dlpi_addr + start }, { end_address - start },
       build_id);
  return 0;
}

/* Named as the default frame filter expects an allocator to be. */
G_NO_INLINE static gpointer
MallocTraced (gsize size)
{
  static _Atomic guint32 n_callstacks;
  guint32 callstack = ++n_callstacks;
  gpointer block = g_malloc (size), frames[32];
  guint64 addresses[G_N_ELEMENTS (frames)];
  int n_frames = backtrace (frames, G_N_ELEMENTS (frames));
  int first = 0;

  /* A sanitizer puts a frame of its own on top. */
  while (first + 1 < n_frames && frames[first + 1] != __builtin_return_address (0))
    first++;
  for (int i = 0; i < n_frames; i++)
    addresses[i] = (guintptr) frames[i];
  LOG ("Memory.CallstackSpec", { callstack },
       TL_ARRAY (addresses + first, (n_frames - first) * sizeof *addresses));
  LOG ("Memory.Marker", { now () });
  LOG ("Memory.AllocSystem", { (guintptr) block }, { callstack }, { size >> 3 }, { 16 << 3 | (size & 7) });
  return block;
}

static void
free_traced (gpointer block)
{
  LOG ("Memory.FreeSystem", { (guintptr) block }, { 0 });
  g_free (block);
}

G_ALWAYS_INLINE static inline gpointer
decode_asset (gsize size)
{
  work ("Decode", 3000);
  return MallocTraced (size * 4 + 1);
}

static gsize
read_file (const char *path)
{
  char chunk[CHUNK_SIZE];
  gsize offset = 0;
  gssize n_read;
  int fd;

  LOG ("PlatformFile.BeginOpen", { now () }, TL_TEXT (path));
  fd = open (path, O_RDONLY | O_CLOEXEC);
  LOG ("PlatformFile.EndOpen", { now () }, { (gint64) fd });
  if (fd < 0)
    {
      say (LOG_STREAMING, WARNING, "An asset is missing");
      return 0;
    }

  do
    {
      LOG ("PlatformFile.BeginRead", { now () }, { thread }, { fd }, { offset }, { sizeof chunk });
      n_read = read (fd, chunk, sizeof chunk);
      n_read = MAX (n_read, 0);
      LOG ("PlatformFile.EndRead", { now () }, { thread }, { n_read });
      offset += n_read;
    }
  while (n_read == sizeof chunk);

  LOG ("PlatformFile.BeginClose", { now () }, { fd });
  close (fd);
  LOG ("PlatformFile.EndClose", { now () });
  return offset;
}

G_NO_INLINE static gpointer
load_asset (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *package = g_strconcat ("/Game/", name, NULL);
  gpointer asset;

  BEGIN ("LoadAsset");
  tl_writer_enter (writer, thread);
  LOG ("Metadata.Asset", TL_TEXT (name), TL_TEXT ("Document"), TL_TEXT (package));
  asset = decode_asset (read_file (path));
  tl_writer_leave (writer, thread);
  end ();
  return asset;
}

static gpointer
run_loader (gpointer loaded)
{
  start_thread (LOADING_THREAD, "LoadingThread");
  for (const char *path; (path = g_async_queue_pop (assets_to_load)) != &no_more_work;)
    g_ptr_array_add (loaded, load_asset (path));
  return NULL;
}

static gpointer
run_renderer (gpointer unused)
{
  start_thread (RENDER_THREAD, "RenderThread");
  while (g_async_queue_pop (frames_to_render) != &no_more_work)
    {
      gpointer commands = MallocTraced (64 << 10);

      LOG ("Misc.BeginFrame", { now () }, { 1 });
      BEGIN ("Render");
      work ("Shadows", 2000);
      work ("Lighting", 4000);
      end ();
      LOG ("Misc.EndFrame", { now () }, { 1 });
      free_traced (commands);
    }
  return NULL;
}

/* The castle's banners are never unloaded. */
G_NO_INLINE static void
raise_banner (void)
{
  tl_writer_enter (writer, thread);
  LOG ("Metadata.Asset", TL_TEXT ("T_Banner"), TL_TEXT ("Texture"), TL_TEXT ("/Game/Castle"));
  banners = g_slist_prepend (banners, MallocTraced (BANNER_SIZE)); /* leak */
  tl_writer_leave (writer, thread);
}

G_NO_INLINE static void
spawn_particles (void)
{
  banners = g_slist_prepend (banners, MallocTraced (BANNER_SIZE));
}

static void
bookmark (guint64 point)
{
  LOG ("Misc.Bookmark", { now () }, { point }, TL_ARRAY ("", 1));
}

static void
run_frame (guint frame, char **assets)
{
  guint n_actors = 3 + frame / 10 % 3;

  LOG ("Misc.BeginFrame", { now () }, { 0 });
  LOG ("Counters.SetValueInt", { now () }, { n_actors }, { 1 });
  BEGIN ("Tick");
  BEGIN ("World");
  for (guint i = 0; i < n_actors; i++)
    work ("Actor", 1200);
  work ("Physics", has_regressions ? 8000 : 4000);
  end ();

  streaming_animate ();
  if (frame == VILLAGE_FRAME)
    streaming_enter_village ();
  if (frame % 6 == 0)
    g_async_queue_push (assets_to_load, assets[frame / 6 % g_strv_length (assets)]);
  if (frame == HITCH_FRAME)
    {
      bookmark (MARK_ENTER);
      LOG ("Misc.RegionEnd", { now () }, TL_TEXT ("Forest"));
      LOG ("Misc.RegionBegin", { now () }, TL_TEXT ("Castle"));
      say (LOG_WORLD, DISPLAY, "Entering the castle");
      BEGIN ("BlockingLoad");
      read_file ("Castle/Missing.uasset");
      streaming_load_synchronously ("/Game/Castle/Gate");
      for (guint i = 0; i < 24; i++)
        free_traced (load_asset (assets[i % g_strv_length (assets)]));
      end ();
    }

  if (frame > HITCH_FRAME && frame <= HITCH_FRAME + N_BANNERS)
    raise_banner ();
  if (has_regressions && frame % 4 == 0)
    {
      read_file (assets[0]);
      spawn_particles ();
    }
  if (frame == HITCH_FRAME + 1)
    streaming_take_screenshot ("Castle");
  if (frame == N_FRAMES - 10)
    bookmark (MARK_LEAVE);
  g_async_queue_push (frames_to_render, assets);
  work ("WaitForVSync", 6000);
  end ();
  LOG ("Misc.EndFrame", { now () }, { 0 });
}

int
main (int argc, char **argv)
{
  g_autoptr (GPtrArray) loaded = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) trace = NULL;
  GThread *loader, *renderer;

  g_return_val_if_fail (argc > 2, 2);

  has_regressions = g_getenv ("DEMO_REGRESSIONS") != NULL;
  writer = tl_writer_new (now ());
  start_thread (GAME_THREAD, "GameThread");
  LOG ("Diagnostics.Session2", TL_TEXT ("Linux"), TL_TEXT ("Demo"));
  LOG ("Diagnostics.ModuleInit", TL_TEXT ("dwarf"), { 0 });
  LOG ("Memory.Init", { 2 }, { 8 }, { 3 });
  LOG ("Memory.HeapSpec", { 0 }, { G_MAXUINT32 }, { 1 }, TL_TEXT ("System memory"));
  LOG ("Misc.BookmarkSpec", { MARK_ENTER }, TL_TEXT ("Change level"));
  LOG ("Misc.BookmarkSpec", { MARK_LEAVE }, TL_TEXT ("Leave castle"));
  LOG ("Counters.Spec", { 1 }, { 0 }, TL_TEXT ("Actors"));
  LOG ("Logging.LogCategory", { LOG_WORLD }, TL_TEXT ("LogWorld"));
  LOG ("Logging.LogCategory", { LOG_STREAMING }, TL_TEXT ("LogStreaming"));
  dl_iterate_phdr (log_module, NULL);

  frames_to_render = g_async_queue_new ();
  assets_to_load = g_async_queue_new ();
  loader = g_thread_new ("loader", run_loader, loaded);
  renderer = g_thread_new ("renderer", run_renderer, NULL);
  streaming_start (g_getenv ("DEMO_TRUTH"));
  say (LOG_WORLD, DISPLAY, "Entering the forest");
  LOG ("Misc.RegionBegin", { now () }, TL_TEXT ("Forest"));
  for (guint frame = 0; frame < N_FRAMES; frame++)
    run_frame (frame, argv + 2);
  LOG ("Misc.RegionEnd", { now () }, TL_TEXT ("Castle"));
  g_async_queue_push (assets_to_load, &no_more_work);
  g_async_queue_push (frames_to_render, &no_more_work);
  g_thread_join (loader);
  g_thread_join (renderer);
  streaming_stop ();

  trace = tl_writer_free_to_bytes (writer);
  if (!g_file_set_contents (argv[1], g_bytes_get_data (trace, NULL), (gssize) g_bytes_get_size (trace),
                            &error))
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
