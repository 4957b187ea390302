/* The packages that are being loaded, and the requests that they are loaded for. */

#pragma once

#include "model/tl-loading.h"
#include "readers/utrace/analyze/tl-utrace-session.h"

G_BEGIN_DECLS

typedef struct
{
  TlUtraceSession *session;
  TlIdMap by_package; /* these two are by the engine's pointers, while those are live */
  TlIdMap by_linker;
  TlVector states;  /* by package */
  TlVector imports; /* by row of the model's imports: the importer's import before that, plus one */
  TlIdMap requests; /* the open ones, by id */
  GArray *synchronous;
  TlTrack *track;
  GHashTable *lanes; /* of open requests, by row */
} TlUtracePackages;

void tl_utrace_packages_init (TlUtracePackages *self, TlUtraceSession *session);
void tl_utrace_packages_clear (TlUtracePackages *self);

/* The package that the event's AsyncPackage or Linker means, or 0. A linker that has none is given one. */
guint32 tl_utrace_packages_find (TlUtracePackages *self, const TlUtraceEvent *event);

/* Each takes the LoadTime event of that name. */
void tl_utrace_packages_on_new (TlUtracePackages *self, const TlUtraceEvent *event);
void tl_utrace_packages_on_destroy (TlUtracePackages *self, const TlUtraceEvent *event);
void tl_utrace_packages_on_summary (TlUtracePackages *self, const TlUtraceEvent *event);
void tl_utrace_packages_on_linker_association (TlUtracePackages *self, const TlUtraceEvent *event);
void tl_utrace_packages_on_request_association (TlUtracePackages *self, const TlUtraceEvent *event);
void tl_utrace_packages_on_import (TlUtracePackages *self, const TlUtraceEvent *event);
void tl_utrace_packages_on_begin_request (TlUtracePackages *self, const TlUtraceEvent *event,
                                          const char *group);
void tl_utrace_packages_on_end_request (TlUtracePackages *self, const TlUtraceEvent *event);

G_END_DECLS
