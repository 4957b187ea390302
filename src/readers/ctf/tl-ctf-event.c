#include "readers/ctf/tl-ctf-event.h"

static const TlCtfField *
get_field (const TlCtfClass *class, int index)
{
  return &g_array_index (class->fields, TlCtfField, index);
}

int
tl_ctf_class_find_field (const TlCtfClass *self, const char *name)
{
  int index = (int) self->fields->len - 1;

  while (index >= 0 && strcmp (get_field (self, index)->name, name) != 0)
    index--;
  return index;
}

guint64
tl_ctf_event_get_number (const TlCtfEvent *self, const char *name)
{
  int index = tl_ctf_class_find_field (self->class, name);

  return index >= 0 ? self->values[index].number : 0;
}

TlCursor
tl_ctf_event_get_text (const TlCtfEvent *self, const char *name)
{
  int index = tl_ctf_class_find_field (self->class, name);

  return index >= 0 ? self->values[index].text : tl_cursor_for_text ("");
}

guint64
tl_ctf_event_get_process (const TlCtfEvent *self)
{
  return self->class->process >= 0 ? self->values[self->class->process].number : TL_UNKNOWN_ID;
}

TlStage
tl_ctf_event_get_thread (const TlCtfEvent *self)
{
  const TlCtfClass *class = self->class;
  int id = class->thread >= 0 ? class->thread : class->process;
  guint n_threads = self->packer->trace->threads.len;
  TlStage stage = tl_intervals_get_thread (self->intervals, tl_ctf_event_get_process (self),
                                           id >= 0 ? self->values[id].number : 0);

  if (self->packer->trace->threads.len > n_threads && class->command >= 0)
    tl_intervals_edit_thread (self->intervals, stage)->name =
        tl_trace_intern_span (self->packer->trace, self->values[class->command].text);
  return stage;
}

guint32
tl_ctf_event_pack (const TlCtfEvent *self)
{
  for (int i = 0; i < (int) self->class->fields->len; i++)
    {
      const TlCtfField *field = get_field (self->class, i);

      if (field->argument == 0)
        continue;
      if (field->type == TL_CTF_TEXT)
        tl_packer_add_text (self->packer, field->argument, self->values[i].text);
      else if (field->type == TL_CTF_ADDRESS)
        tl_packer_add_address (self->packer, field->argument, self->values[i].number);
      else
        tl_packer_add_int (self->packer, field->argument, (gint64) self->values[i].number);
    }
  return tl_packer_finish (self->packer);
}

void
tl_ctf_add_instant (gpointer state, const TlCtfEvent *event)
{
  tl_intervals_add_mark (event->intervals, tl_ctf_event_get_thread (event), event->time, event->class->name,
                         tl_ctf_event_pack (event));
}
