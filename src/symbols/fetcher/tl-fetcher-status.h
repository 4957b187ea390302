#pragma once

/* The exit statuses of tracelathe-symbol-fetcher. */
typedef enum
{
  TL_FETCHER_DONE,
  TL_FETCHER_FAILED,
  TL_FETCHER_ABSENT,
  TL_FETCHER_UNREACHABLE,
  TL_FETCHER_UNAVAILABLE, /* it is overloaded or broken, and stayed so when asked again */
} TlFetcherStatus;
