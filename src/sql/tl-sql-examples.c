#include "config.h"

#include <glib/gi18n.h>

#include "sql/tl-sql-examples.h"

const TlSqlExample tl_sql_examples[] = {
  { N_ ("The Longest Slices"), "slices",
    "SELECT id, name, track, start_ns, duration_ns\n"
    "FROM slices\n"
    "ORDER BY duration_ns DESC\n"
    "LIMIT 100" },
  { N_ ("Frames in Which Each Timer Is Over 4 ms"), "frames",
    "SELECT name, count(*) AS frames\n"
    "FROM (\n"
    "  SELECT s.name\n"
    "  FROM frames f JOIN slices s\n"
    "    ON s.start_ns >= f.start_ns\n"
    "   AND s.start_ns < f.start_ns + f.duration_ns\n"
    "  WHERE f.kind = 'game'\n"
    "  GROUP BY f.\"index\", s.name\n"
    "  HAVING sum(s.duration_ns) > 4e6\n"
    ")\n"
    "GROUP BY name\n"
    "ORDER BY frames DESC" },
  { N_ ("The Paths That Fail Most Often"), "file-ops",
    "SELECT path, op, error, count(*) AS failures\n"
    "FROM file_ops\n"
    "WHERE failed\n"
    "GROUP BY path, op, error\n"
    "ORDER BY failures DESC" },
  { N_ ("Time by Argument"), "arguments",
    "SELECT s.name, a.key, a.value,\n"
    "       sum(s.duration_ns) AS total_ns\n"
    "FROM args a JOIN slices s ON s.id = a.slice_id\n"
    "GROUP BY s.name, a.key, a.value\n"
    "ORDER BY total_ns DESC\n"
    "LIMIT 100" },
  { N_ ("Warnings and Errors That Repeat"), "logs",
    "SELECT text, level, count(*) AS times,\n"
    "       min(time_ns) AS time_ns\n"
    "FROM logs('--level=warning')\n"
    "GROUP BY text, level\n"
    "ORDER BY times DESC" },
  { N_ ("Short-Lived Allocations by Function"), "blocks",
    "SELECT function, count(*) AS blocks,\n"
    "       sum(size) AS bytes\n"
    "FROM blocks('--rule=all')\n"
    "WHERE duration_ns < 1e6\n"
    "GROUP BY function\n"
    "ORDER BY blocks DESC" },
  { N_ ("Each Thread’s Busiest Function"), "profile",
    "SELECT thread, name, max(samples) AS samples\n"
    "FROM profile('--by-thread')\n"
    "GROUP BY thread\n"
    "ORDER BY samples DESC" },
  { N_ ("Kernels That Waited Longest to Start"), "gpu-ops",
    "SELECT name, start_ns, duration_ns, launch_latency_ns\n"
    "FROM gpu_ops\n"
    "ORDER BY launch_latency_ns DESC\n"
    "LIMIT 100" },
  { NULL },
};
