#include "readers/tl-copies.h"

#include "base/text/tl-scan.h"

#define READ_STEP (1 << 16)

/* Most files differ early, so each round reads further only in those that are still alike. */
static const guint64 round_limits[] = { 1 << 12, 1 << 20, G_MAXUINT64 };

static void
add_stream (GChecksum *sum, GInputStream *stream, guint64 limit, GCancellable *cancellable)
{
  g_autofree guint8 *buffer = g_malloc (READ_STEP);
  gssize n_read;

  for (; limit > 0
         && (n_read = g_input_stream_read (stream, buffer, MIN (limit, READ_STEP), cancellable, NULL)) > 0;
       limit -= n_read)
    g_checksum_update (sum, buffer, n_read);
}

static void
add_siblings (GChecksum *sum, GFile *file, guint64 limit, GCancellable *cancellable)
{
  g_autoptr (GFile) folder = g_file_get_parent (file);
  g_autoptr (GFileEnumerator) entries = g_file_enumerate_children (folder, "standard::name,standard::type",
                                                                   G_FILE_QUERY_INFO_NONE, cancellable, NULL);
  GList *names = NULL;
  GFileInfo *info;

  while (entries != NULL && g_file_enumerator_iterate (entries, &info, NULL, cancellable, NULL)
         && info != NULL)
    if (g_file_info_get_file_type (info) == G_FILE_TYPE_REGULAR && *g_file_info_get_name (info) != '.')
      names = g_list_prepend (names, g_strdup (g_file_info_get_name (info)));
  names = g_list_sort (names, (GCompareFunc) strcmp);
  for (const GList *name = names; name != NULL; name = name->next)
    {
      g_autoptr (GFile) sibling = g_file_get_child (folder, name->data);
      g_autoptr (GFileInputStream) stream = g_file_read (sibling, cancellable, NULL);

      if (stream != NULL)
        add_stream (sum, G_INPUT_STREAM (stream), limit, cancellable);
    }
  g_list_free_full (names, g_free);
}

/* Covers the first @limit bytes after decompression. Returns NULL for a file that cannot be read. */
static char *
dup_digest (GFile *file, const TlReader *reader, guint64 limit, GCancellable *cancellable)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);
  g_autoptr (GFileInputStream) source = g_file_read (file, cancellable, NULL);
  g_autoptr (GInputStream) content = NULL;

  if (source == NULL
      || tl_reader_open (G_INPUT_STREAM (source), TL_READER_HEAD_SIZE, &content, NULL, cancellable, NULL)
             == NULL)
    return NULL;
  if (reader->identity == TL_IDENTITY_NAME_AND_CONTENT)
    {
      g_autofree char *name = g_file_get_basename (file);
      TlCursor stem = tl_cursor_for_text (name);

      tl_cursor_skip_suffix (&stem, ".gz");
      g_checksum_update (sum, stem.at, (gssize) tl_cursor_left (&stem));
    }
  if (reader->identity == TL_IDENTITY_FOLDER)
    add_siblings (sum, file, limit, cancellable);
  else
    add_stream (sum, content, limit, cancellable);
  return g_strdup (g_checksum_get_string (sum));
}

static void
find_derived_files (const GPtrArray *files, const TlReader *reader, guint *originals)
{
  for (guint i = 0; reader->original_pattern != NULL && i < files->len; i++)
    {
      g_autofree char *name = g_file_get_basename (files->pdata[i]);
      g_autoptr (GFile) folder = g_file_get_parent (files->pdata[i]);
      const char *pattern = reader->original_pattern (name);

      for (guint other = 0; pattern != NULL && other < files->len; other++)
        {
          g_autofree char *other_name = g_file_get_basename (files->pdata[other]);

          if (originals[other] != i && g_file_has_parent (files->pdata[other], folder)
              && g_pattern_match_simple (pattern, other_name))
            originals[i] = originals[other];
        }
    }
}

guint *
tl_find_copies (const GPtrArray *files, const TlReader *reader, GCancellable *cancellable)
{
  guint *originals = g_new0 (guint, files->len);
  g_autofree gboolean *is_unique = g_new0 (gboolean, files->len);

  for (gsize round = 0; round < G_N_ELEMENTS (round_limits) && files->len > 1; round++)
    {
      g_autoptr (GHashTable) firsts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

      for (guint i = 0; i < files->len; i++)
        {
          char *digest =
              is_unique[i] ? NULL : dup_digest (files->pdata[i], reader, round_limits[round], cancellable);
          gpointer first;

          if (digest != NULL && g_hash_table_lookup_extended (firsts, digest, NULL, &first))
            {
              originals[i] = GPOINTER_TO_UINT (first);
              is_unique[originals[i]] = FALSE;
              g_free (digest);
              continue;
            }
          originals[i] = i;
          is_unique[i] = TRUE;
          if (digest != NULL)
            g_hash_table_insert (firsts, digest, GUINT_TO_POINTER (i));
        }
    }
  find_derived_files (files, reader, originals);
  return originals;
}
