#pragma once

#include <cstdint>

// The ioctls of the `msm` kernel driver, as of its version 1.6. libdrm's header is older than that.
namespace tepui::freedreno::msm {

// From DRM_COMMAND_BASE.
enum Request : unsigned {
    kGetParameter = 0x00,
    kSetParameter = 0x01,
    kCreateObject = 0x02,
    kObjectInfo = 0x03,
    kPrepareForHost = 0x04,
    kFinishForHost = 0x05,
    kSubmit = 0x06,
    kWaitForFence = 0x07,
    kAdvise = 0x08,
    kCreateQueue = 0x0a,
    kCloseQueue = 0x0b,
    kQueryQueue = 0x0c,
};

constexpr uint32_t kGraphicsPipe = 0x10, kPipeMask = 0xffff;

enum class Parameter : uint32_t {
    GpuId = 1,
    GmemSize,
    ChipId,
    Frequency,
    Clock,
    GmemAddress,
    Priorities,
    Faults = 9,
    Suspends,
};

struct ParameterQuery {
    uint32_t pipe;
    Parameter parameter;
    uint64_t value;
    uint32_t length, padding;
};

constexpr uint32_t kScanOut = 1, kGpuReadOnly = 2, kCached = 0x10000, kWriteCombined = 0x20000;

struct CreateObject {
    uint64_t size;
    uint32_t flags, handle;
};

enum class Info : uint32_t { MapOffset, Address, SetName };

struct ObjectInfo {
    uint32_t handle;
    Info info;
    uint64_t value;
    uint32_t length, padding;
};

// On CLOCK_MONOTONIC.
struct Deadline {
    int64_t seconds, nanoseconds;
};

constexpr uint32_t kWithoutWaiting = 4;

struct PrepareForHost {
    uint32_t handle, flags;
    Deadline deadline;
};

struct Advise {
    uint32_t handle, advice, is_retained;
};

constexpr uint32_t kRead = 1, kWrite = 2, kDump = 4;

struct ListedObject {
    uint32_t flags, handle;
    uint64_t address;
};

constexpr uint32_t kRunCommands = 1;

struct CommandBuffer {
    uint32_t type, object, offset, bytes, padding, relocation_count;
    uint64_t relocations;
};

struct SyncPoint {
    uint32_t handle, flags;
    uint64_t point;
};

constexpr uint32_t kNoImplicitSync = 1u << 31, kWaitsForFile = 1 << 30, kGivesFile = 1 << 29,
                   kWaitsForSyncObjects = 1 << 27, kSignalsSyncObjects = 1 << 26, kChoosesFence = 1 << 25;

struct Submit {
    uint32_t flags, fence, object_count, command_count;
    uint64_t objects, commands;
    int32_t fence_file;
    uint32_t queue;
    uint64_t waits, signals;
    uint32_t wait_count, signal_count, sync_point_bytes, padding;
};

struct WaitForFence {
    uint32_t fence, flags;
    Deadline deadline;
    uint32_t queue;
};

struct CreateQueue {
    uint32_t flags, priority, queue;
};

// Its one parameter is the count of faults.
struct QueryQueue {
    uint64_t result;
    uint32_t queue, parameter, length, padding;
};

} // namespace tepui::freedreno::msm
