#include "document/tl-loader.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/system/tl-cache.h"
#include "base/system/tl-host.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "model/tl-merge.h"
#include "readers/tl-archive.h"
#include "readers/tl-folder.h"

#define FIRST_SNAPSHOT_US 40000
#define SNAPSHOT_INTERVAL_US 100000
#define POLL_INTERVAL_US 100000

/* A file that was written this lately may still grow. One that has grown is given up after the longer
 * silence. */
#define FRESH_US 1000000
#define SILENCE_US 30000000

#define SPOOL_STEP (1 << 18)

typedef struct
{
  TlReading reading;
  const TlLoad *load;
  TlFolderContents contents; /* without files for standard input */
  guint n_opened;
  GInputStream *source;
  goffset source_size; /* when it was opened */
  char *name;          /* the reading's */
  char *spool;         /* the path of a copy in the cache */
  char *unpacked;      /* likewise, of the folder with the files of an archive */
  goffset done;        /* the size of the files before this one */
  gint64 next_snapshot;
  gboolean has_waited;
} Loader;

static const TlAnomaly shrunk = { "truncated-while-open", TL_SEVERITY_DAMAGE,
                                  N_ ("The file was cut short or overwritten while it was being read") };

char *
tl_describe_input (GFile *file)
{
  return file != NULL ? g_file_get_parse_name (file) : g_strdup (_ ("standard input"));
}

static void
clear_added_input (gpointer input)
{
  g_clear_object (&((TlAddedInput *) input)->file);
}

GArray *
tl_added_inputs_new (void)
{
  GArray *inputs = g_array_new (FALSE, FALSE, sizeof (TlAddedInput));

  g_array_set_clear_func (inputs, clear_added_input);
  return inputs;
}

void
tl_added_inputs_append (GArray *inputs, const TlAddedInput *input)
{
  g_array_append_vals (inputs, input, 1);
  if (input->file != NULL)
    g_object_ref (input->file);
}

static goffset
tell (Loader *self)
{
  return G_IS_SEEKABLE (self->source) ? g_seekable_tell (G_SEEKABLE (self->source)) : 0;
}

/* Returns FALSE unless the file may grow. */
static gboolean
look_at_end (Loader *self, goffset *size)
{
  TlFollowing *following = self->load->following;
  g_autoptr (GFileInfo) info = g_file_input_stream_query_info (
      G_FILE_INPUT_STREAM (self->source), "standard::size,time::modified,time::modified-usec", NULL, NULL);
  g_autoptr (GDateTime) modified = info != NULL ? g_file_info_get_modification_date_time (info) : NULL;
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();

  if (modified == NULL || following->mode == TL_FOLLOW_NEVER)
    return FALSE;
  *size = g_file_info_get_size (info);
  if (*size < tell (self))
    return FALSE;
  following->is_live |= *size > self->contents.size || following->mode == TL_FOLLOW_UNTIL_TOLD;
  return following->mode == TL_FOLLOW_UNTIL_TOLD
         || ABS (g_date_time_difference (now, modified)) < (following->is_live ? SILENCE_US : FRESH_US);
}

/* After the last wait, the reader gets one more try. */
static gboolean
await_more (TlReading *reading)
{
  Loader *self = (Loader *) reading;
  gboolean had_waited = self->has_waited;
  goffset size;

  self->has_waited = look_at_end (self, &size);
  if (self->has_waited)
    g_usleep (MAX (POLL_INTERVAL_US, MIN (self->next_snapshot - g_get_monotonic_time (), FRESH_US)));
  return (self->has_waited || had_waited) && !g_cancellable_is_cancelled (reading->cancellable);
}

/* What has been read is shown before the loader waits for more. */
static gboolean
wants_snapshot (TlReading *reading)
{
  Loader *self = (Loader *) reading;
  goffset size;

  if (g_cancellable_is_cancelled (reading->cancellable))
    return self->load->progress != NULL
           && (self->load->following == NULL || !self->load->following->is_abandoned);
  return self->load->progress != NULL
         && (g_get_monotonic_time () >= self->next_snapshot
             || (reading->await_more != NULL && tell (self) >= self->contents.size
                 && look_at_end (self, &size) && tell (self) >= size));
}

static void
publish (TlReading *reading)
{
  Loader *self = (Loader *) reading;
  gint64 start = g_get_monotonic_time ();

  self->load->progress (tl_snapshot_new (reading->trace),
                        self->contents.size > 0
                            ? MIN ((double) (self->done + tell (self)) / (double) self->contents.size, 1)
                            : -1,
                        self->load->user_data);

  /* However many lanes there are, snapshots take at most a tenth of the time. */
  self->next_snapshot = start + MAX (SNAPSHOT_INTERVAL_US, (g_get_monotonic_time () - start) * 10);
}

/* GIO's messages repeat the path, so the usual causes are worded here. */
static void
reword (GFile *file, GError **error)
{
  gboolean may_be_hidden =
      file != NULL && g_file_is_native (file) && tl_host_may_hide (g_file_peek_path (file));
  const char *cause =
      g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
          ? (may_be_hidden ? _ ("it does not exist, or the sandbox hides it") : _ ("it does not exist"))

      : g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED)
          ? _ ("you do not have permission to read it")
          : NULL;

  if (cause != NULL)
    {
      g_clear_error (error);
      g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE, cause);
    }
}

static gboolean
find_files (Loader *self, GFile *file, GError **error)
{
  g_autoptr (GFileInfo) info = g_file_query_info (file, "standard::type,standard::size",
                                                  G_FILE_QUERY_INFO_NONE, self->load->cancellable, error);

  if (info == NULL)
    return FALSE;

  if (g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY)
    {
      if (!tl_folder_find_trace (file, &self->contents, self->load->cancellable, error))
        return FALSE;
      tl_folder_contents_drop_copies (&self->contents, self->load->cancellable);
      return TRUE;
    }

  self->contents = (TlFolderContents){ .files = g_ptr_array_new_with_free_func (g_object_unref),
                                       .size = g_file_info_get_size (info) };
  g_ptr_array_add (self->contents.files, g_object_ref (file));
  return TRUE;
}

/* Negative if unknown, as for a stream that has been read to its end and closed. */
static goffset
measure_source (Loader *self)
{
  g_autoptr (GFileInfo) info =
      G_IS_FILE_INPUT_STREAM (self->source) ? g_file_input_stream_query_info (
          G_FILE_INPUT_STREAM (self->source), G_FILE_ATTRIBUTE_STANDARD_SIZE, NULL, NULL)
                                            : NULL;

  return info != NULL ? g_file_info_get_size (info) : -1;
}

/* To a reader, a file that shrinks merely ends. */
static gboolean
has_shrunk (Loader *self)
{
  goffset size = measure_source (self);

  return self->source_size > 0 && size >= 0 && size < MAX (self->source_size, tell (self));
}

static void
close_input (Loader *self)
{
  g_clear_object (&self->reading.stream);
  g_clear_object (&self->source);
  if (self->spool != NULL)
    tl_cache_delete (self->spool);
  g_clear_pointer (&self->spool, g_free);
  g_clear_pointer (&self->name, g_free);
}

static gboolean
copy_input (TlReading *reading, GOutputStream *output, GError **error)
{
  g_autofree guint8 *buffer = g_malloc (SPOOL_STEP);
  gssize n_read;

  while ((n_read = tl_reading_read (reading, buffer, SPOOL_STEP, error)) > 0)
    if (!g_output_stream_write_all (output, buffer, n_read, NULL, reading->cancellable, error))
      return FALSE;
  return n_read == 0;
}

static gboolean
provide_file (Loader *self, GError **error)
{
  TlReading *reading = &self->reading;
  g_autofree char *folder = tl_cache_dup_folder ();
  g_autoptr (GFileIOStream) output = NULL;
  g_autoptr (GError) failure = NULL;
  g_autoptr (GFile) copy = NULL;

  reading->path = reading->file != NULL ? g_file_peek_path (reading->file) : NULL;
  if (reading->path != NULL && g_seekable_can_seek (G_SEEKABLE (reading->stream)))
    return TRUE;

  reading->path = self->spool = tl_cache_dup_scratch_path ();
  copy = g_file_new_for_path (self->spool);
  output = g_file_create_readwrite (copy, G_FILE_CREATE_PRIVATE, reading->cancellable, &failure);
  if (output != NULL && copy_input (reading, g_io_stream_get_output_stream (G_IO_STREAM (output)), &failure))
    {
      g_object_unref (reading->stream);
      reading->stream = G_INPUT_STREAM (g_file_read (copy, reading->cancellable, &failure));
    }
  return failure == NULL
         || tl_reading_refuse (error, _ ("it must be unpacked in “%s” first, which failed: %s"), folder,
                               failure->message);
}

static const TlReader *
open_next (Loader *self, GError **error)
{
  TlReading *reading = &self->reading;
  const TlReader *reader;

  tl_diagnostics_add (&reading->trace->diagnostics, &shrunk, has_shrunk (self));
  self->done += tell (self);
  close_input (self);
  reading->file =
      self->contents.files != NULL ? g_ptr_array_index (self->contents.files, self->n_opened++) : NULL;
  self->source = reading->file != NULL
                     ? G_INPUT_STREAM (g_file_read (reading->file, reading->cancellable, error))
                     : g_unix_input_stream_new (STDIN_FILENO, FALSE);
  if (reading->file != NULL)
    self->name = tl_folder_contents_dup_name (&self->contents, reading->file);
  reading->name = self->name;
  self->source_size = measure_source (self);
  if (self->source == NULL)
    return NULL;
  /* In a folder, each file must be taken for what it was when the folder was searched. */
  reader = tl_reader_open (self->source,
                           self->contents.folder != NULL ? TL_READER_HEAD_SIZE : TL_READER_LONG_HEAD_SIZE,
                           &reading->stream, NULL, reading->cancellable, error);
  return reader != NULL && (!reader->needs_file || provide_file (self, error)) ? reader : NULL;
}

/* Goes on with the files of the archive that is open. */
static const TlReader *
open_archive (Loader *self, GError **error)
{
  g_autofree char *only_file = NULL;
  g_autoptr (GFile) file = NULL;
  const TlReader *reader;

  self->unpacked = tl_cache_dup_scratch_path ();
  if (!tl_archive_unpack (&self->reading, self->unpacked, &only_file, error))
    {
      g_prefix_error_literal (error, _ ("it is an archive that cannot be unpacked: "));
      return NULL;
    }

  close_input (self);
  tl_folder_contents_clear (&self->contents);
  self->n_opened = 0;
  file = g_file_new_for_path (only_file != NULL ? only_file : self->unpacked);
  reader = find_files (self, file, error) ? open_next (self, error) : NULL;
  self->contents.is_unpacked = TRUE;
  if (reader == &tl_archive_reader)
    tl_reading_refuse (error, _ ("it is another archive"));
  else if (reader != NULL)
    return reader;

  g_prefix_error_literal (error, _ ("it is an archive, and once unpacked "));
  return NULL;
}

static const TlReader *
open_first (Loader *self, GError **error)
{
  GFile *given = self->load->file;
  g_autofree char *path =
      given != NULL && g_file_is_native (given) ? tl_host_map (g_file_peek_path (given)) : NULL;
  g_autoptr (GFile) mapped = path != NULL ? g_file_new_for_path (path) : NULL;
  const TlReader *reader;

  if (given != NULL && !find_files (self, mapped != NULL ? mapped : given, error))
    return NULL;

  reader = open_next (self, error);
  return reader == &tl_archive_reader ? open_archive (self, error) : reader;
}

static gboolean
advance (TlReading *reading)
{
  Loader *self = (Loader *) reading;

  if (reading->has_several && reading->was_empty)
    tl_folder_contents_leave_out (&self->contents, reading->file, TL_LEFT_OUT_NO_EVENTS);
  reading->was_empty = FALSE;
  while (reading->has_several && self->n_opened < self->contents.files->len)
    {
      if (open_next (self, NULL) == self->contents.reader)
        return TRUE;
      tl_diagnostics_add_about (&reading->trace->diagnostics, &tl_unreadable_part, 1,
                                tl_trace_intern (reading->trace, reading->name));
    }
  return FALSE;
}

static void
loader_clear (Loader *self)
{
  close_input (self);
  tl_folder_contents_clear (&self->contents);
  if (self->unpacked != NULL)
    tl_cache_delete (self->unpacked);
  g_free (self->unpacked);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Loader, loader_clear)

static gboolean
run_reader (Loader *self, const TlReader *reader, GError **error)
{
  TlReading *reading = &self->reading;

  reading->trace->source->format = reader->name;
  if (self->load->following != NULL && reader->can_follow && self->unpacked == NULL
      && G_IS_FILE_INPUT_STREAM (self->source) && g_seekable_can_seek (G_SEEKABLE (reading->stream)))
    reading->await_more = await_more;
  reading->has_several = self->contents.files != NULL && self->contents.files->len > 1;
  if (self->load->dump == NULL)
    return reader->read (reading, error);
  return reader->dump != NULL ? reader->dump (reading, self->load->dump, error)
                              : tl_reading_refuse (error, _ ("only an Unreal trace can be dumped"));
}

static gboolean
read_input (const TlLoad *load, TlTrace *trace, GError **error)
{
  g_auto (Loader) self = { { NULL, load->cancellable, trace, wants_snapshot, publish, .advance = advance },
                           load,
                           .next_snapshot = g_get_monotonic_time () + FIRST_SNAPSHOT_US };
  g_autoptr (GError) failure = NULL;
  const TlReader *reader = open_first (&self, &failure);
  g_autofree char *name = tl_describe_input (load->file);

  if (reader != NULL && run_reader (&self, reader, &failure))
    {
      tl_diagnostics_add (&trace->diagnostics, &shrunk, has_shrunk (&self));
      if (self.contents.folder != NULL)
        tl_folder_contents_describe (&self.contents, trace);
      return TRUE;
    }

  /* Once a reader runs, it keeps input errors to itself, and what remains of GIO's are the dump's. */
  reword (load->file, &failure);
  g_assert (failure != NULL);
  if (reader != NULL && failure->domain == G_IO_ERROR)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (!g_cancellable_set_error_if_cancelled (load->cancellable, error))
    g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("Cannot open “%s”: %s."), name, failure->message);
  return FALSE;
}

static gboolean
shares_base_name (GFile *file, GFile *other)
{
  g_autofree char *name = g_file_get_basename (file);
  g_autofree char *other_name = other != NULL && other != file ? g_file_get_basename (other) : NULL;

  return g_strcmp0 (name, other_name) == 0;
}

/* Files such as "a/perf.data" and "b/perf.data" need their folders to be told apart. */
static char *
dup_source_name (const TlLoad *load, GFile *file)
{
  g_autofree char *name = file != NULL ? g_file_get_basename (file) : tl_describe_input (NULL);
  g_autoptr (GFile) folder = file != NULL ? g_file_get_parent (file) : NULL;
  g_autofree char *folder_name = folder != NULL ? g_file_get_basename (folder) : NULL;
  gboolean is_shared = folder != NULL && shares_base_name (file, load->file);

  for (guint i = 0; folder != NULL && load->added != NULL && i < load->added->len; i++)
    is_shared |= shares_base_name (file, g_array_index (load->added, TlAddedInput, i).file);
  return is_shared ? g_build_filename (folder_name, name, NULL) : g_steal_pointer (&name);
}

static TlTrace *
start_trace (const TlLoad *load, GFile *file)
{
  TlTrace *trace = tl_trace_new ();

  trace->source->name = tl_trace_take_text (trace, dup_source_name (load, file));
  return trace;
}

gboolean
tl_inputs_are_the_same (GFile *a, GFile *b)
{
  g_autoptr (GFileInfo) first =
      a != NULL ? g_file_query_info (a, G_FILE_ATTRIBUTE_ID_FILE, 0, NULL, NULL) : NULL;
  g_autoptr (GFileInfo) second =
      b != NULL ? g_file_query_info (b, G_FILE_ATTRIBUTE_ID_FILE, 0, NULL, NULL) : NULL;
  const char *id = first != NULL ? g_file_info_get_attribute_string (first, G_FILE_ATTRIBUTE_ID_FILE) : NULL;

  if (id == NULL || second == NULL)
    return a == NULL && b == NULL;
  return g_strcmp0 (id, g_file_info_get_attribute_string (second, G_FILE_ATTRIBUTE_ID_FILE)) == 0;
}

static gboolean
refuse_repetition (GFile *file, GError **error)
{
  g_autofree char *name = tl_describe_input (file);

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("“%s” is on the timeline already, and would count twice."),
               name);
  return FALSE;
}

static gboolean
check_is_new (const TlLoad *load, guint index, GError **error)
{
  GFile *file = g_array_index (load->added, TlAddedInput, index).file;
  gboolean is_repeated = tl_inputs_are_the_same (file, load->file);

  for (guint i = 0; i < index; i++)
    is_repeated |= tl_inputs_are_the_same (file, g_array_index (load->added, TlAddedInput, i).file);
  return !is_repeated || refuse_repetition (file, error);
}

/* A folder opens all its files of one format, so such a file must not be given beside it. */
static gboolean
check_folders (const TlLoad *load, const TlTrace *trace, GError **error)
{
  guint32 n_inputs = load->added != NULL ? load->added->len + 1 : 1;

  for (guint32 pair = 0; pair < n_inputs * n_inputs; pair++)
    {
      guint32 inner = pair / n_inputs, outer = pair % n_inputs;
      GFile *file = inner > 0 ? g_array_index (load->added, TlAddedInput, inner - 1).file : load->file;
      GFile *folder = outer > 0 ? g_array_index (load->added, TlAddedInput, outer - 1).file : load->file;

      if (file != NULL && folder != NULL && g_file_has_prefix (file, folder)
          && g_str_equal (tl_vector_row (&trace->sources, TlSource, inner)->format,
                          tl_vector_row (&trace->sources, TlSource, outer)->format))
        return refuse_repetition (file, error);
    }
  return TRUE;
}

static void
clear_addition (gpointer addition)
{
  tl_snapshot_unref (((TlAddition *) addition)->recording);
}

static gboolean
read_additions (const TlLoad *load, GArray *additions, GError **error)
{
  for (guint i = 0; load->added != NULL && i < load->added->len; i++)
    {
      const TlAddedInput *input = &g_array_index (load->added, TlAddedInput, i);
      g_autoptr (TlTrace) trace = start_trace (load, input->file);

      if (!check_is_new (load, i, error)
          || !read_input (&(TlLoad){ input->file, load->cancellable }, trace, error))
        return FALSE;
      g_array_append_val (additions,
                          ((TlAddition){ tl_snapshot_new (trace), input->has_offset, input->offset }));
    }
  return TRUE;
}

/* The added recordings are read first, so that one that cannot be read fails before anything is shown. */
TlSnapshot *
tl_load (const TlLoad *load, GError **error)
{
  g_autoptr (TlTrace) trace = start_trace (load, load->file);
  g_autoptr (GArray) additions = g_array_new (FALSE, FALSE, sizeof (TlAddition));

  /* The thread may have served another job before. */
  tl_pages_check (NULL);
  g_array_set_clear_func (additions, clear_addition);
  if (!read_additions (load, additions, error) || !read_input (load, trace, error))
    return NULL;
  if (additions->len > 0
      && !tl_trace_merge (trace, &g_array_index (additions, TlAddition, 0), additions->len, load->cancellable,
                          error))
    return NULL;

  if (!check_folders (load, trace, error))
    return NULL;

  trace->is_complete = TRUE;
  return tl_snapshot_new (trace);
}
