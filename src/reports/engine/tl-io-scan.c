#include "reports/engine/tl-io-scan.h"

TlIoScan
tl_io_scan_begin (const TlRun *run)
{
  TlIoScan self = { .run = run, .read = TL_VECTOR_INIT (TlIntervalSet) };

  tl_pool_init (&self.chunks);
  return self;
}

/* A chunk is known only by a hash of 32 bits, and a game has enough chunks for two to share one. So the type
 * and the name must agree too. */
static guint64
note_read (TlIoScan *self)
{
  const TlIoRequest *request = self->request;
  guint64 key[] = { request->chunk, request->chunk_type,
                    (guintptr) tl_io_find_name (self->run->snapshot->trace, request->metadata) };
  guint32 chunk = tl_pool_add (&self->chunks, key, sizeof key);
  guint64 offset = MIN (request->offset, G_MAXUINT64 / 2);

  if (chunk > self->read.len)
    tl_vector_append (&self->read);
  return tl_interval_set_add (tl_vector_at (&self->read, chunk - 1), offset,
                              offset + self->outcome.transferred);
}

gboolean
tl_io_scan_next (TlIoScan *self)
{
  const TlRun *run = self->run;

  while (self->next < run->snapshot->io_requests.len && !tl_run_should_stop (run, self->next))
    {
      self->row = self->next++;
      self->request = tl_snapshot_get_io_request (run->snapshot, self->row);
      self->outcome = tl_io_request_get_outcome (self->request, run->snapshot);
      self->reread_bytes = self->outcome.transferred > 0 ? note_read (self) : 0;
      if (tl_when_contains (&run->when, self->request->created) && run->threads[self->request->thread]
          && tl_filters_take_metadata (&run->filters, self->request->metadata))
        return TRUE;
    }

  return FALSE;
}

void
tl_io_scan_clear (TlIoScan *self)
{
  for (guint32 i = 0; i < self->read.len; i++)
    tl_interval_set_clear (tl_vector_at (&self->read, i));
  tl_vector_clear (&self->read);
  tl_pool_clear (&self->chunks);
}
