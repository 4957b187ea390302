/* A decoded CTF event, and the dialects that make more of one than an instant. */

#pragma once

#include "base/text/tl-scan.h"
#include "readers/ctf/tl-ctf-wire.h"
#include "readers/intervals/tl-intervals.h"

G_BEGIN_DECLS

typedef struct _TlCtfEvent TlCtfEvent;

/* @state is the dialect's. */
typedef void TlCtfHandler (gpointer state, const TlCtfEvent *event);

typedef struct
{
  const char *name;
  guint32 argument; /* its name for the packer, or 0 if it tells only whose the event is */
  TlCtfType type;
} TlCtfField;

typedef struct
{
  const char *name;
  GArray *fields;
  int process; /* these three are fields, or -1 */
  int thread;
  int command;
  TlCtfHandler *handle;
  gpointer state;
  guint64 count;
} TlCtfClass;

struct _TlCtfEvent
{
  TlIntervals *intervals;
  TlPacker *packer;
  const TlCtfClass *class;
  TlTime time;
  guint64 clock;
  struct
  {
    guint64 number;
    TlCursor text;
  } values[TL_CTF_MAX_FIELDS];
};

/* Returns the last field of that name, or -1. */
int tl_ctf_class_find_field (const TlCtfClass *self, const char *name);

/* What is absent is 0, or empty. */
guint64 tl_ctf_event_get_number (const TlCtfEvent *self, const char *name);
TlCursor tl_ctf_event_get_text (const TlCtfEvent *self, const char *name);

guint64 tl_ctf_event_get_process (const TlCtfEvent *self);
TlStage tl_ctf_event_get_thread (const TlCtfEvent *self);
guint32 tl_ctf_event_pack (const TlCtfEvent *self);

TlCtfHandler tl_ctf_add_instant;

/* A dialect's state is for one trace. */
typedef struct
{
  gpointer (*begin) (TlTrace *trace, TlIntervals *intervals);
  TlCtfHandler *(*choose) (const TlCtfClass *class); /* or NULL, if the class is not one of its own */
  void (*end) (gpointer state);
} TlCtfDialect;

extern const TlCtfDialect tl_ctf_lttng_dialect;
extern const TlCtfDialect tl_ctf_rocm_dialect;

G_END_DECLS
