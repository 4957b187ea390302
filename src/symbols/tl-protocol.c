#include "symbols/tl-protocol.h"

#define FINDING_TYPE "(a(msmsums)ubtmsmsmsmsmsms)"

GVariant *
tl_symbol_request_serialize (const TlSymbolRequest *self)
{
  g_auto (GVariantBuilder) paths = G_VARIANT_BUILDER_INIT ((const GVariantType *) "a(ayuub)");

  for (guint i = 0; i < self->paths->len; i++)
    {
      const TlSearchPath *path = tl_search_paths_get (self->paths, i);

      g_variant_builder_add (&paths, "(^ayuub)", path->location, path->origin, path->flags,
                             path->module != NULL);
    }
  return g_variant_new ("(smsmsmsuua(ayuub)ms^ay)", self->name, self->identity, self->platform,
                        self->application, self->kind, self->flags, &paths, self->anchor,
                        self->symbols != NULL ? self->symbols : "");
}

TlSymbolRequest *
tl_symbol_request_deserialize (GVariant *variant)
{
  TlSymbolRequest *self = g_new0 (TlSymbolRequest, 1);
  g_autoptr (GVariantIter) paths = NULL;
  gboolean is_pinned;
  TlSearchPath path;

  g_variant_get (variant, "(smsmsmsuua(ayuub)ms^ay)", &self->name, &self->identity, &self->platform,
                 &self->application, &self->kind, &self->flags, &paths, &self->anchor, &self->symbols);
  self->paths = tl_search_paths_new ();
  while (g_variant_iter_next (paths, "(^&ayuub)", &path.location, &path.origin, &path.flags, &is_pinned))
    {
      path.module = is_pinned ? self->name : NULL;
      tl_search_paths_add (self->paths, &path);
    }
  return self;
}

void
tl_symbol_request_free (TlSymbolRequest *self)
{
  g_free (self->name);
  g_free (self->identity);
  g_free (self->platform);
  g_free (self->application);
  g_free (self->anchor);
  g_free (self->symbols);
  tl_search_paths_free (self->paths);
  g_free (self);
}

TlSearchResult *
tl_search_result_new (void)
{
  TlSearchResult *self = g_new0 (TlSearchResult, 1);

  self->attempts = g_array_new (FALSE, FALSE, sizeof (TlAttempt));
  return self;
}

void
tl_search_result_free (TlSearchResult *self)
{
  g_array_unref (self->attempts);
  tl_arena_clear (&self->arena);
  g_free (self);
}

const char *
tl_search_result_keep (TlSearchResult *self, const char *text)
{
  g_autofree char *valid = text != NULL && *text != '\0' ? tl_location_to_string (text) : NULL;

  return tl_arena_strdup (&self->arena, valid);
}

void
tl_search_result_add (TlSearchResult *self, const char *path, const char *root, TlAttemptOutcome outcome,
                      const char *detail)
{
  TlAttempt attempt = { tl_search_result_keep (self, path), tl_search_result_keep (self, root),
                        tl_search_result_keep (self, detail), outcome };

  g_array_append_val (self->attempts, attempt);
}

const TlAttempt *
tl_search_result_get_attempt (const TlSearchResult *self, TlAttemptOutcome outcome)
{
  for (guint i = 0; i < self->attempts->len; i++)
    if (g_array_index (self->attempts, TlAttempt, i).outcome == outcome)
      return &g_array_index (self->attempts, TlAttempt, i);
  return NULL;
}

GVariant *
tl_search_result_serialize (const TlSearchResult *self)
{
  g_auto (GVariantBuilder) attempts = G_VARIANT_BUILDER_INIT ((const GVariantType *) "a(msmsums)");

  for (guint i = 0; i < self->attempts->len; i++)
    {
      const TlAttempt *attempt = &g_array_index (self->attempts, TlAttempt, i);

      g_variant_builder_add (&attempts, "(msmsums)", attempt->path, attempt->root, attempt->outcome,
                             attempt->detail);
    }
  return g_variant_new (FINDING_TYPE, &attempts, self->detail, self->is_stripped, self->image_size,
                        self->symbol_file, self->pdb_name, self->missing_identity, self->caveat,
                        self->identity, self->remedy);
}

TlSearchResult *
tl_search_result_deserialize (GVariant *variant)
{
  g_autoptr (GVariantIter) attempts = NULL;
  const char *texts[6];
  TlAttempt attempt;
  TlSearchResult *self;

  if (!g_variant_is_of_type (variant, G_VARIANT_TYPE (FINDING_TYPE)))
    return NULL;

  self = tl_search_result_new ();
  g_variant_get (variant, "(a(msmsums)ubtm&sm&sm&sm&sm&sm&s)", &attempts, &self->detail, &self->is_stripped,
                 &self->image_size, &texts[0], &texts[1], &texts[2], &texts[3], &texts[4], &texts[5]);
  self->remedy = tl_search_result_keep (self, texts[5]);
  self->symbol_file = tl_search_result_keep (self, texts[0]);
  self->pdb_name = tl_search_result_keep (self, texts[1]);
  self->missing_identity = tl_search_result_keep (self, texts[2]);
  self->caveat = tl_search_result_keep (self, texts[3]);
  self->identity = tl_search_result_keep (self, texts[4]);
  while (g_variant_iter_next (attempts, "(m&sm&sum&s)", &attempt.path, &attempt.root, &attempt.outcome,
                              &attempt.detail))
    tl_search_result_add (self, attempt.path, attempt.root, MIN (attempt.outcome, TL_ATTEMPT_USED),
                          attempt.detail);
  return self;
}

gboolean
tl_message_send (GOutputStream *stream, GVariant *message, GCancellable *cancellable, GError **error)
{
  g_autoptr (GVariant) boxed = g_variant_ref_sink (g_variant_new_variant (message));
  guint64 size = g_variant_get_size (boxed);

  return g_output_stream_write_all (stream, &size, sizeof size, NULL, cancellable, error)
         && g_output_stream_write_all (stream, g_variant_get_data (boxed), size, NULL, cancellable, error);
}

static gboolean
read_exactly (GInputStream *stream, gpointer buffer, gsize size, GCancellable *cancellable, GError **error)
{
  gsize n_read = 0;

  if (buffer != NULL && !g_input_stream_read_all (stream, buffer, size, &n_read, cancellable, error))
    return FALSE;
  if (buffer == NULL || n_read < size)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "The message is incomplete");
  return buffer != NULL && n_read == size;
}

GVariant *
tl_message_receive (GInputStream *stream, GCancellable *cancellable, GError **error)
{
  g_autofree guint8 *data = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GVariant) boxed = NULL;
  guint64 size;

  if (!read_exactly (stream, &size, sizeof size, cancellable, error))
    return NULL;
  data = g_try_malloc (size);
  if (!read_exactly (stream, data, size, cancellable, error))
    return NULL;

  bytes = g_bytes_new_take (g_steal_pointer (&data), size);
  boxed = g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE_VARIANT, bytes, FALSE));
  return g_variant_get_variant (boxed);
}
