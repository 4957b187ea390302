#include "config.h"

#include "readers/tl-archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/text/tl-scan.h"

#define BUFFER_SIZE (1 << 16)
#define PIECE_SIZE 512
#define MAX_MEMBERS 70000
#define MAX_DEPTH 32
#define TAR_MAGIC_OFFSET 257

static const TlAnomaly bad_archive = {
  "damaged-archive", TL_SEVERITY_DAMAGE,
  N_ ("The archive is cut short or damaged, so files in it are lost or incomplete")
};
static const TlAnomaly odd_member = {
  "unread-member", TL_SEVERITY_ADVICE,
  N_ ("Files of the archive were left out, because their names repeat or are too long")
};

typedef struct
{
  TlReading *reading;
  struct archive *archive;
  GError *failure; /* one that ends the loading */
  guint64 n_in, n_out;
  guint n_files;
  char *last_file;
  guint8 input[BUFFER_SIZE];
  guint8 output[BUFFER_SIZE];
} Unpacker;

static la_ssize_t
on_input_wanted (struct archive *archive, void *data, const void **bytes)
{
  Unpacker *self = data;
  gssize n_read =
      self->failure == NULL ? tl_reading_read (self->reading, self->input, BUFFER_SIZE, &self->failure) : -1;

  *bytes = self->input;
  self->n_in += MAX (n_read, 0);
  return n_read;
}

/* Readers go by the names of files and by which files lie together, so both are kept. Nothing but plain names
 * reaches the path, and no link is ever made, so the result is below @folder. Returns NULL for a hidden file.
 */
static char *
dup_path (const char *folder, const char *name)
{
  g_auto (GStrv) parts = g_strsplit_set (name, "/\\", -1);
  g_autoptr (GString) path = g_string_new (folder);
  guint depth = 0;

  for (char **part = parts; *part != NULL; part++)
    {
      if (**part == '\0' || g_str_equal (*part, ".") || g_str_equal (*part, "..")
          || (part[1] != NULL && depth == MAX_DEPTH))
        continue;
      if (**part == '.' && part[1] == NULL)
        return NULL;
      g_string_append_printf (path, "%s/%s", depth++ > 0 ? TL_UNPACKED_FOLDER_SUFFIX : "",
                              *part + strspn (*part, "."));
    }

  return depth > 0 ? g_string_free (g_steal_pointer (&path), FALSE) : NULL;
}

/* libarchive drops all that a failing call has read, so each call asks for little. */
static gsize
fill_output (Unpacker *self, la_ssize_t *status)
{
  gsize size = 0;

  while (size + PIECE_SIZE <= BUFFER_SIZE
         && (*status = archive_read_data (self->archive, self->output + size, PIECE_SIZE)) > 0)
    size += *status;
  return size;
}

/* Returns whether the archive can be read on. */
static gboolean
copy_member (Unpacker *self, GOutputStream *output)
{
  la_ssize_t status = 1;

  while (status > 0)
    {
      gsize n_read = fill_output (self, &status);

      self->n_out += n_read;
      if (tl_inflation_is_excessive (self->n_in, self->n_out, TL_MAX_RATIO))
        {
          tl_trace_report (self->reading->trace, &tl_excessive_inflation);
          return FALSE;
        }
      if (output != NULL
          && !g_output_stream_write_all (output, self->output, n_read, NULL, self->reading->cancellable,
                                         &self->failure))
        return FALSE;
    }

  if (status < 0)
    tl_diagnostics_add_about (&self->reading->trace->diagnostics, &bad_archive, 1,
                              tl_trace_intern (self->reading->trace, archive_error_string (self->archive)));
  return status != ARCHIVE_FATAL;
}

static gboolean
unpack_member (Unpacker *self, const char *folder, struct archive_entry *entry)
{
  const char *name = archive_entry_pathname (entry);
  g_autofree char *path = dup_path (folder, name != NULL ? name : "unnamed");
  g_autofree char *parent = path != NULL ? g_path_get_dirname (path) : NULL;
  g_autoptr (GFileOutputStream) output = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = NULL;

  if (path == NULL || archive_entry_filetype (entry) != AE_IFREG || archive_entry_hardlink (entry) != NULL)
    return copy_member (self, NULL);
  if (archive_entry_is_encrypted (entry))
    return tl_reading_refuse (&self->failure, _ ("it is protected by a password"));

  g_mkdir_with_parents (parent, 0700);
  file = g_file_new_for_path (path);
  output = g_file_create (file, G_FILE_CREATE_PRIVATE, self->reading->cancellable, &error);
  if (output == NULL && (self->n_files == 0 || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
      && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_FILENAME_TOO_LONG))
    {
      self->failure = g_steal_pointer (&error);
      return FALSE;
    }

  if (output == NULL)
    tl_trace_report (self->reading->trace, &odd_member);
  else
    {
      self->n_files++;
      g_free (self->last_file);
      self->last_file = g_steal_pointer (&path);
    }
  return copy_member (self, (GOutputStream *) output);
}

static void
unpack_members (Unpacker *self, const char *folder)
{
  int status = archive_read_open (self->archive, self, NULL, on_input_wanted, NULL);
  struct archive_entry *entry;

  for (guint count = 0; status == ARCHIVE_OK || status == ARCHIVE_WARN; count++)
    {
      status = archive_read_next_header (self->archive, &entry);
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        break;
      if (count == MAX_MEMBERS)
        tl_reading_refuse (&self->failure, _ ("it has more than %u files"), MAX_MEMBERS);
      if (self->failure != NULL || !unpack_member (self, folder, entry))
        return;
    }

  tl_diagnostics_add (&self->reading->trace->diagnostics, &bad_archive, status != ARCHIVE_EOF);

  /* The checksum of a compressed tar file comes after its last member. */
  while (on_input_wanted (self->archive, self, &(const void *){ NULL }) > 0)
    continue;
}

gboolean
tl_archive_unpack (TlReading *reading, const char *folder, char **only_file, GError **error)
{
  g_autofree Unpacker *self = g_new0 (Unpacker, 1);
  g_autofree char *last_file = NULL;

  self->reading = reading;
  self->archive = archive_read_new ();
  archive_read_support_format_tar (self->archive);
  archive_read_support_format_zip_streamable (self->archive);
  unpack_members (self, folder);
  archive_read_free (self->archive);

  last_file = self->last_file;
  if (self->failure != NULL)
    {
      g_propagate_error (error, self->failure);
      return FALSE;
    }

  *only_file = self->n_files == 1 ? g_steal_pointer (&last_file) : NULL;
  return self->n_files > 0 || tl_reading_refuse_empty (reading, _ ("it has no files"), error);
}

static gboolean
recognise (TlCursor head)
{
  TlCursor magic = tl_cursor_from (head, TAR_MAGIC_OFFSET);

  /* Text may have the word at that place, but has no NUL before it. */
  return tl_cursor_starts_with (head, "PK\3\4")
         || (tl_cursor_starts_with (magic, "ustar") && memchr (head.at, '\0', TAR_MAGIC_OFFSET) != NULL);
}

const TlReader tl_archive_reader = { .name = "archive", .recognise = recognise };
