<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="tracelathe">
  <schema id="io.github.tracelathe.Tracelathe" path="/io/github/tracelathe/Tracelathe/">
    <key name="symbol-paths" type="a(sbb)">
      <default>[]</default>
      <summary>Symbol search paths</summary>
      <description>Folders, files and server URLs, in the order in which they are searched. After each come whether it is switched on, and whether its subfolders are searched.</description>
    </key>
    <key name="use-environment-servers" type="b">
      <default>true</default>
      <summary>Ask the symbol servers that the environment names</summary>
      <description>Whether the servers in DEBUGINFOD_URLS, _NT_SYMBOL_PATH and UE_INSIGHTS_SYMBOL_PATH are contacted. Some distributions set the first for every user.</description>
    </key>
    <key name="source-mappings" type="a(ss)">
      <default>[]</default>
      <summary>Source path mappings</summary>
      <description>Each pair is the start of a recorded source path, and the folder on this machine that replaces it.</description>
    </key>
    <key name="skip-allocator-frames" type="b">
      <default>true</default>
      <summary>Skip allocator frames</summary>
      <description>Whether the frames that match frame-filter are passed over when naming the caller of an allocation.</description>
    </key>
    <key name="frame-filter" type="as">
      <default>['FMemory::*', 'FMalloc*', 'MemoryTrace_*', 'operator new*', 'operator delete*', 'std::*', 'malloc', 'calloc', 'realloc', 'free', 'Malloc*', 'Realloc*', 'Ansi*alloc*', 'AnsiFree*', 'F*PlatformMemory::*', 'FCachedOSPageAllocator::*', 'FVirtualWinApiHooks::*', 'FD3D12Adapter::TraceMemoryAllocation*', '*/Containers/*', '*/ConcurrentLinearAllocator*', '*/D3D12PoolAllocator*', '*/AutoRTFM/*', '*/HAL/FMemory.inl', 'xmalloc', 'xcalloc', 'xrealloc', 'xstrdup', 'g_malloc*', 'g_realloc*', 'g_strdup*', 'reallocarray', '__*reallocarray', 'strdup', 'strndup', '__*strdup', '__*strndup', 'asprintf', 'vasprintf', '_*asprintf*', 'getline', 'getdelim', '_*getdelim', '__getline', '/rustc/*', '*__rust_*alloc*', '*__rdl_*']</default>
      <summary>Allocator frames</summary>
      <description>Patterns for the functions and source files of allocators.</description>
    </key>
    <key name="recorded-programs" type="a(ssbbb)">
      <default>[]</default>
      <summary>Programs that were recorded, the latest first</summary>
      <description>Each has its command and its folder, and whether files, memory and the CPU were recorded.</description>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1360, 860)</default>
      <summary>Window size</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="panels-height" type="i">
      <default>0</default>
      <summary>Height of the panels, or 0 for a share of the window</summary>
    </key>
    <key name="overview-height" type="i">
      <default>0</default>
      <summary>Height of the overview, or 0 for the usual one</summary>
    </key>
    <key name="editor-command" type="s">
      <default>''</default>
      <summary>The command that opens a source file, with %f for the file and %l for the line; or nothing for the default text editor</summary>
    </key>
    <key name="compact-tracks" type="b">
      <default>false</default>
      <summary>Whether the timeline draws thin levels without names</summary>
    </key>
    <key name="target-frame-rate" type="i">
      <range min="1" max="1000"/>
      <default>60</default>
      <summary>The frames per second that a program should reach</summary>
    </key>
    <key name="query-history" type="as">
      <default>[]</default>
      <summary>The statements that were last run in the Query tab, the latest first</summary>
    </key>
    <key name="details-width" type="i">
      <default>280</default>
      <summary>Width of the details</summary>
    </key>
    <key name="details-visible" type="b">
      <default>true</default>
      <summary>Whether the details are shown</summary>
    </key>
  </schema>
</schemalist>
