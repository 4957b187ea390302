cli_sources = files(
  'main.c',
  'tl-command-dump.c',
  'tl-command-info.c',
  'tl-command-report.c',
  'tl-command-symbolize.c',
  'tl-invocation.c',
  'tl-options.c',
)
