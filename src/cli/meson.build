cli_sources = files(
  'main.c',
  'tl-command-check.c',
  'tl-command-compare.c',
  'tl-command-dump.c',
  'tl-command-info.c',
  'tl-command-record.c',
  'tl-command-report.c',
  'tl-command-run.c',
  'tl-command-symbolize.c',
  'tl-invocation.c',
  'tl-options.c',
)
