#pragma once

#include <glib.h>

/* The most threads that one call uses. */
#define TL_MAX_WORKERS 8

/* No two calls that run at once have the same @worker. */
typedef void (*TlJobFunc) (guint job, guint worker, gpointer user_data);

/* Does jobs 0 to @n_jobs - 1 on all cores, and waits for them. Failures of pages pass to the caller. */
void tl_parallel_run (guint n_jobs, TlJobFunc func, gpointer user_data);
