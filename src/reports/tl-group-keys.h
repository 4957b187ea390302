/* The keys of --by. Each report lists those that apply to what it counts. */

#pragma once

#include "query/tl-group-by.h"

G_BEGIN_DECLS

extern const TlGroupKey tl_by_name;
extern const TlGroupKey tl_by_scope;
extern const TlGroupKey tl_by_argument;
extern const TlGroupKey tl_by_track; /* users know it as "thread" */
extern const TlGroupKey tl_by_thread;
extern const TlGroupKey tl_by_process;
extern const TlGroupKey tl_by_file;
extern const TlGroupKey tl_by_folder;
extern const TlGroupKey tl_by_op;
extern const TlGroupKey tl_by_error;
extern const TlGroupKey tl_by_tag;
extern const TlGroupKey tl_by_heap;
extern const TlGroupKey tl_by_size;
extern const TlGroupKey tl_by_metadata;
extern const TlGroupKey tl_by_metadata_type;
extern const TlGroupKey tl_by_field;
extern const TlGroupKey tl_by_asset;
extern const TlGroupKey tl_by_class;
extern const TlGroupKey tl_by_package;

extern const TlGroupKey tl_by_requester; /* of an IoStore request; users know it as "package" */
extern const TlGroupKey tl_by_chunk_type;
extern const TlGroupKey tl_by_backend;

extern const TlGroupKey tl_by_loaded_package;
extern const TlGroupKey tl_by_export_class;
extern const TlGroupKey tl_by_request_group;
extern const TlGroupKey tl_by_load_step;
extern const TlGroupKey tl_by_task;

/* These two need a TlCallerFinder as the group-by's context. */
extern const TlGroupKey tl_by_function;
extern const TlGroupKey tl_by_line;

G_END_DECLS
