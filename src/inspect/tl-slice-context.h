/* The details that place a slice among others: its parents, its frame, its usual duration, and its links. */

#pragma once

#include "inspect/tl-details-builder.h"

void tl_details_add_usual_duration (TlDetailsBuilder *self, TlSubject slice);
void tl_details_add_frame (TlDetailsBuilder *self, TlSubject slice);
void tl_details_add_links (TlDetailsBuilder *self, TlSubject slice);
void tl_details_add_parents (TlDetailsBuilder *self, TlSubject slice);

/* The innermost scope of a thread at @time, and that scope's source line. */
void tl_details_add_scope_at (TlDetailsBuilder *self, guint32 thread, TlTime time);
