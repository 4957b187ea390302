/* The field names that analyzers ask for. A declaration binds each to its field once, so that reading a
 * field by name is an array look-up. */

#pragma once

#define TL_UTRACE_KEYS(X)                                                                                    \
  X (Address)                                                                                                \
  X (AlignmentPow2_SizeLower)                                                                                \
  X (AppName)                                                                                                \
  X (AppNameOffset)                                                                                          \
  X (Base)                                                                                                   \
  X (BaseTimestamp)                                                                                          \
  X (BookmarkPoint)                                                                                          \
  X (CPUTimestamp)                                                                                           \
  X (CalibrationBias)                                                                                        \
  X (CallstackId)                                                                                            \
  X (Category)                                                                                               \
  X (CategoryPointer)                                                                                        \
  X (CharSize)                                                                                               \
  X (CommandLine)                                                                                            \
  X (CommandLineOffset)                                                                                      \
  X (CompressedFrames)                                                                                       \
  X (CompressedSize)                                                                                         \
  X (ConfigurationType)                                                                                      \
  X (CounterId)                                                                                              \
  X (CreatedThreadId)                                                                                        \
  X (CurrentThreadId)                                                                                        \
  X (Cycle)                                                                                                  \
  X (CycleAndId)                                                                                             \
  X (CycleFrequency)                                                                                         \
  X (Data)                                                                                                   \
  X (Description)                                                                                            \
  X (Display)                                                                                                \
  X (EndTime)                                                                                                \
  X (EventType)                                                                                              \
  X (FieldNames)                                                                                             \
  X (File)                                                                                                   \
  X (FileHandle)                                                                                             \
  X (FileName)                                                                                               \
  X (Flags)                                                                                                  \
  X (FormatArgs)                                                                                             \
  X (FormatString)                                                                                           \
  X (FrameNumber)                                                                                            \
  X (FrameType)                                                                                              \
  X (Frames)                                                                                                 \
  X (GPUTimestampBOP)                                                                                        \
  X (GPUTimestampTOP)                                                                                        \
  X (Heap)                                                                                                   \
  X (Id)                                                                                                     \
  X (ImageId)                                                                                                \
  X (IsEnabled)                                                                                              \
  X (IsFloatingPoint)                                                                                        \
  X (Line)                                                                                                   \
  X (LogPoint)                                                                                               \
  X (Metadata)                                                                                               \
  X (ModuleBaseShift)                                                                                        \
  X (Name)                                                                                                   \
  X (NameFormat)                                                                                             \
  X (NewFileHandle)                                                                                          \
  X (NumDraws)                                                                                               \
  X (NumPrimitives)                                                                                          \
  X (Offset)                                                                                                 \
  X (OldFileHandle)                                                                                          \
  X (Package)                                                                                                \
  X (PageSize)                                                                                               \
  X (Parent)                                                                                                 \
  X (ParentId)                                                                                               \
  X (Path)                                                                                                   \
  X (Platform)                                                                                               \
  X (Ptr)                                                                                                    \
  X (QueueId)                                                                                                \
  X (ReadHandle)                                                                                             \
  X (RegionId)                                                                                               \
  X (RegionName)                                                                                             \
  X (RootHeap)                                                                                               \
  X (Serial)                                                                                                 \
  X (ShouldClearEveryFrame)                                                                                  \
  X (Size)                                                                                                   \
  X (SizeRead)                                                                                               \
  X (SizeShift)                                                                                              \
  X (SizeWritten)                                                                                            \
  X (SortHint)                                                                                               \
  X (SpecId)                                                                                                 \
  X (StartCycle)                                                                                             \
  X (StartTime)                                                                                              \
  X (StaticName)                                                                                             \
  X (SwapOp)                                                                                                 \
  X (SymbolFormat)                                                                                           \
  X (SystemId)                                                                                               \
  X (Tag)                                                                                                    \
  X (TagId)                                                                                                  \
  X (Tags)                                                                                                   \
  X (TargetType)                                                                                             \
  X (ThreadId)                                                                                               \
  X (TimestampBase)                                                                                          \
  X (TrackerId)                                                                                              \
  X (Type)                                                                                                   \
  X (TypeString)                                                                                             \
  X (Value)                                                                                                  \
  X (Values)                                                                                                 \
  X (Verbosity)                                                                                              \
  X (Version)                                                                                                \
  X (WriteHandle)

#define TL_UTRACE_KEY_ENUM(name) KEY_##name,

typedef enum
{
  TL_UTRACE_KEYS (TL_UTRACE_KEY_ENUM) TL_UTRACE_N_KEYS
} TlUtraceKey;
