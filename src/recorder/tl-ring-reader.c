#include "recorder/tl-ring-reader.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/text/tl-cursor.h"

/* After this long, the writer of an unfinished record is taken to have been killed. Time in which the
 * recorder did not run is left out, as after Ctrl+Z. */
#define PATIENCE_NS 2000000000
#define LONGEST_TURN_NS 50000000

/* Writers learn of free room in steps of this size. */
#define RELEASE_STEP (256 << 10)

struct _TlRingReader
{
  TlSession *session;
  TlRing *ring;
  TlAttachFunc attach;
  gpointer attach_data;

  guint64 position;
  gint64 last_turn;
  gint64 waited;

  TlIdMap modules; /* by the agent's id */
  TlIdMap stacks;  /* by hash */
  GHashTable *real_paths;
  guint32 last_id;
  TlRecordedThread *last_thread;
};

/* The loader splits its lists of libraries at colons and spaces, and limits their names. */
static void
set_library_path (char *out, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  if (strlen (path) < TL_RING_PATH_SIZE - 32 && strpbrk (path, ": $") == NULL)
    g_strlcpy (out, path, TL_RING_PATH_SIZE);
  else
    g_snprintf (out, TL_RING_PATH_SIZE, "/proc/%d/fd/%d", getpid (), open (path, O_RDONLY | O_CLOEXEC));
}

static void
hold_while_alive (pthread_mutex_t *mutex)
{
  pthread_mutexattr_t attributes;

  pthread_mutexattr_init (&attributes);
  pthread_mutexattr_setpshared (&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust (&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init (mutex, &attributes);
  pthread_mutex_lock (mutex);
}

/* Returns NULL and sets errno on failure. */
static TlRing *
make_ring (void)
{
  int file = memfd_create ("tracelathe", MFD_CLOEXEC), id;
  TlRing *ring;

  if (file >= 0 && ftruncate (file, sizeof (TlRing)) == 0)
    {
      if ((ring = mmap (NULL, sizeof (TlRing), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED)
        return NULL;
      g_snprintf (ring->own_path, sizeof ring->own_path, "/proc/%d/fd/%d", getpid (), file);
      return ring;
    }

  /* `ulimit -f` applies to a memfd, and not to this. A removed segment lives while it is attached. */
  if ((id = shmget (IPC_PRIVATE, sizeof (TlRing), 0600)) < 0)
    return NULL;
  ring = shmat (id, NULL, 0);
  shmctl (id, IPC_RMID, NULL);
  if (ring == MAP_FAILED)
    return NULL;
  g_snprintf (ring->own_path, sizeof ring->own_path, "%d", id);
  return ring;
}

TlRingReader *
tl_ring_reader_new (TlSession *session, const char *folder, GError **error)
{
  TlRing *ring = make_ring ();
  TlRingReader *self;

  if (ring == NULL)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "Cannot make %d MiB of shared memory: %s",
                   (int) (TL_RING_SIZE >> 20), g_strerror (errno));
      return NULL;
    }
  set_library_path (ring->agent_path, folder, "libtracelathe-agent.so");
  set_library_path (ring->allocator_path, folder, "libtracelathe-malloc.so");
  set_library_path (ring->cxx_allocator_path, folder, "libtracelathe-new.so");
  hold_while_alive (&ring->recorder_lives);

  self = g_new (TlRingReader, 1);
  *self = (TlRingReader){ session, ring,
                          .real_paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  return self;
}

/* The ring stays mapped, for the kernel to mark its mutex. */
void
tl_ring_reader_free (TlRingReader *self)
{
  tl_id_map_clear (&self->modules);
  tl_id_map_clear (&self->stacks);
  g_hash_table_unref (self->real_paths);
  g_free (self);
}

TlRing *
tl_ring_reader_get_ring (TlRingReader *self)
{
  return self->ring;
}

void
tl_ring_reader_set_attach_func (TlRingReader *self, TlAttachFunc attach, gpointer user_data)
{
  self->attach = attach;
  self->attach_data = user_data;
}

static void
take_struct (TlCursor *body, gpointer out, gsize size)
{
  const guint8 *bytes = tl_cursor_take (body, size);

  if (bytes != NULL)
    memcpy (out, bytes, size);
}

/* The kernel, and so the sampler, knows a file by its real path. */
static void
read_module (TlRingReader *self, guint32 id, TlCursor body)
{
  const char *build_id = tl_cursor_string (&body), *path = tl_cursor_string (&body);

  if (!g_hash_table_contains (self->real_paths, path))
    {
      char real[PATH_MAX];

      g_hash_table_insert (self->real_paths, g_strdup (path),
                           g_strdup (path[0] == '/' && realpath (path, real) != NULL ? real : path));
    }
  tl_id_map_insert (
      &self->modules, id,
      tl_session_add_module (self->session, g_hash_table_lookup (self->real_paths, path), build_id));
}

static void
read_stack (TlRingReader *self, gboolean is_cut, TlCursor body)
{
  guint64 hash = tl_cursor_u64 (&body);
  guint32 stack = 0;

  if (tl_id_map_lookup (&self->stacks, hash) != 0)
    return;
  for (gsize i = tl_cursor_left (&body) / sizeof (TlRingFrame); i-- > 0;)
    {
      const TlRingFrame *frame = (const TlRingFrame *) body.at + i;

      stack = tl_session_add_frame (self->session, stack, tl_id_map_lookup (&self->modules, frame->module),
                                    frame->offset, frame->is_return);
    }
  if (stack != 0)
    tl_id_map_insert (&self->stacks, hash, stack);
  tl_session_add_notice (self->session, TL_NOTICE_DEEP_STACKS, is_cut != 0, "");
}

static void
read_program (TlRingReader *self, TlRecordedThread *thread, guint32 n_arguments, TlCursor body)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new ();
  gint64 time = (gint64) tl_cursor_u64 (&body);
  TlCursor name = tl_cursor_split (&body, 16);

  while (arguments->len < n_arguments && tl_cursor_more (&body))
    g_ptr_array_add (arguments, (gpointer) tl_cursor_string (&body));
  if (arguments->len < n_arguments)
    g_ptr_array_add (arguments, (gpointer) "…");
  g_ptr_array_add (arguments, NULL);
  tl_session_add_program (self->session, thread, time, tl_cursor_string (&name),
                          (const char *const *) arguments->pdata);
}

static void
read_call (TlRingReader *self, TlRecordedThread *thread, TlCursor body)
{
  guint32 stack = tl_id_map_lookup (&self->stacks, tl_cursor_u64 (&body));
  const char *texts[TL_N_CALL_TEXTS];
  TlCall call = { 0 };

  take_struct (&body, &call, sizeof call);
  for (guint i = 0; i < TL_N_CALL_TEXTS; i++)
    texts[i] = tl_cursor_string (&body);
  tl_session_add_call (self->session, thread, &call, stack, texts);
}

static void
read_rare_record (TlRingReader *self, TlRingKind kind, const TlRingRecord *record, TlRecordedThread *thread,
                  TlCursor body)
{
  const char *name = thread->process->name != NULL ? thread->process->name : "";
  gboolean is_notice = record->number != TL_NOTICE_NONE && record->number < TL_N_NOTICES;
  TlRingAttach request = { 0 };
  guint64 words[2] = { 0 };

  switch (kind)
    {
    case TL_RING_THREAD_END:
      thread->has_ended = TRUE;
      tl_session_add_notice (self->session, TL_NOTICE_BYPASSED_CALLS, record->number, name);
      G_GNUC_FALLTHROUGH;
    case TL_RING_THREAD_NAME:
      tl_session_name_thread (self->session, thread, tl_cursor_string (&body));
      break;
    case TL_RING_FORK:
      tl_session_add_fork (self->session, thread, record->number);
      break;
    case TL_RING_PROGRAM:
      read_program (self, thread, record->number, body);
      break;
    case TL_RING_EXIT:
      take_struct (&body, words, sizeof words);
      tl_session_add_exit (self->session, thread, record->number, (gint64) words[0], (int) words[1]);
      break;
    case TL_RING_MODULE:
      read_module (self, record->number, body);
      break;
    case TL_RING_ANNOTATION:
      take_struct (&body, words, sizeof words);
      name = tl_cursor_string (&body);
      tl_session_add_annotation (self->session, thread, record->number, (gint64) words[0], words[1], name,
                                 tl_cursor_string (&body));
      break;
    case TL_RING_NOTICE:
      if (is_notice)
        tl_session_add_notice (self->session, record->number, 1, tl_cursor_string (&body));
      break;
    case TL_RING_ATTACH:
      take_struct (&body, &request, sizeof request);
      if (is_notice)
        self->attach (self->attach_data, record->thread, &request, record->number, tl_cursor_string (&body));
      break;
    default:
      tl_session_add_notice (self->session, TL_NOTICE_LOST_RECORDS, 1, "");
    }
}

static inline void
read_record (TlRingReader *self, TlRingKind kind, const TlRingRecord *record, TlCursor body)
{
  TlSession *session = self->session;
  TlRingThread ids = { 0 };

  if (G_UNLIKELY (kind == TL_RING_STACK))
    {
      read_stack (self, record->number != 0, body);
      return;
    }
  if (G_UNLIKELY (kind == TL_RING_THREAD))
    {
      take_struct (&body, &ids, sizeof ids);
      self->last_thread = tl_session_announce_thread (session, self->last_id = record->thread, record->number,
                                                      ids.pid, ids.tid, ids.time);
      return;
    }

  if (G_UNLIKELY (record->thread != self->last_id))
    self->last_thread = tl_session_get_thread (session, self->last_id = record->thread);
  if (G_UNLIKELY (self->last_thread == NULL))
    tl_session_add_notice (session, TL_NOTICE_LOST_RECORDS, 1, "");
  else if (kind == TL_RING_ALLOCATION || kind == TL_RING_FREE)
    {
      tl_session_begin (session, self->last_thread,
                        kind == TL_RING_FREE ? TL_RECORD_FREE : TL_RECORD_ALLOCATION);
      tl_session_add_address (session, tl_cursor_u64 (&body));
      if (kind == TL_RING_FREE)
        return;
      tl_trace_writer_add (&session->writer, tl_cursor_u64 (&body));
      tl_trace_writer_add (&session->writer, tl_id_map_lookup (&self->stacks, tl_cursor_u64 (&body)));
      session->has_allocations = TRUE;
    }
  else if (kind == TL_RING_CALL)
    read_call (self, self->last_thread, body);
  else
    read_rare_record (self, kind, record, self->last_thread, body);
}

/* Returns the size of the record at @position, or 0 if none has been finished there. */
static inline guint64
check_seal (TlRingReader *self, guint64 position, TlRingKind *kind)
{
  guint64 seal =
      atomic_load_explicit (&tl_ring_get_record (self->ring, position)->seal, memory_order_acquire);
  guint64 size = (seal >> TL_SEAL_SIZE_SHIFT & G_MAXUINT16) * 8;

  *kind = seal & G_MAXUINT8;
  return seal == tl_ring_make_seal (position, size, *kind) && size >= sizeof (TlRingRecord)
                 && size <= TL_RING_MAX_RECORD
             ? size
             : 0;
}

static void
skip_unfinished (TlRingReader *self, guint64 head)
{
  /* Writers that wait for room have their places already, and have not been killed. */
  guint64 end = MIN (head, self->position + TL_RING_MAX_RECORD);
  TlRingKind kind;

  do
    self->position += 8;
  while (self->position < end && check_seal (self, self->position, &kind) == 0);
  tl_session_add_notice (self->session, TL_NOTICE_LOST_RECORDS, 1, "");
  self->waited = 0;
}

guint64
tl_ring_reader_drain (TlRingReader *self, gboolean is_last)
{
  gint64 now = tl_get_monotonic_time ();
  guint64 start = self->position, released = start, head = MIN (self->ring->head, start + TL_RING_SIZE);

  self->waited = start < head ? self->waited + MIN (now - self->last_turn, LONGEST_TURN_NS) : 0;
  self->last_turn = now;
  while (self->position < head)
    {
      const TlRingRecord *record = tl_ring_get_record (self->ring, self->position);
      TlRingKind kind;
      guint64 size = check_seal (self, self->position, &kind);

      if (G_UNLIKELY (size == 0))
        {
          if (!is_last && (self->position > start || self->waited < PATIENCE_NS))
            break;
          skip_unfinished (self, head);
          continue;
        }
      read_record (self, kind, record, tl_cursor (record->words, size - sizeof *record));
      if (G_UNLIKELY ((self->position += size) - released >= RELEASE_STEP))
        self->ring->tail = released = self->position;
    }

  if (self->position > start)
    {
      self->ring->tail = self->position;
      self->waited = 0;
    }
  /* Whatever follows in the ring got its place after `now`. */
  if (self->position >= head && self->ring->records_memory)
    tl_session_add_time (self->session, now);
  return self->position - start;
}
