#pragma once

#include <cstdint>

// The ioctls of Linux's v3d driver, for which libdrm has no header.
namespace tepui::v3d::kernel {

enum class Command : unsigned {
    SubmitLists,
    WaitBuffer,
    CreateBuffer,
    MapBuffer,
    GetParameter,
    GetBufferAddress,
    SubmitFormatting,
    SubmitDispatch,
};

enum class Parameter : uint32_t {
    UifConfiguration,
    HubIdentity1,
    HubIdentity2,
    HubIdentity3,
    CoreIdentity0,
    CoreIdentity1,
    CoreIdentity2,
    HasFormatting,
    HasCompute,
    HasCacheFlush,
    HasCounters,
    HasSyncLists,
    HasHostQueue,
};

struct GetParameter {
    Parameter parameter;
    uint32_t padding;
    uint64_t value;
};

struct CreateBuffer {
    uint32_t size;
    uint32_t flags;
    uint32_t handle;
    uint32_t address;
};

struct MapBuffer {
    uint32_t handle;
    uint32_t flags;
    uint64_t offset;
};

struct GetBufferAddress {
    uint32_t handle;
    uint32_t address;
};

struct WaitBuffer {
    uint32_t handle;
    uint32_t padding;
    uint64_t timeout_ns;
};

// A submit's flags. The first writes back what its shaders have stored.
constexpr uint32_t kCleansCaches = 1, kHasExtensions = 2;

// Each runs its jobs in order, and waits for the others only where a submit says so.
enum class Queue : uint32_t { Binner, Renderer, Formatting, Compute };

struct SyncEntry {
    uint32_t handle;
    uint32_t flags;
    uint64_t point;
    uint64_t reserved[2];
};

// The extension that replaces a submit's own sync objects by lists of SyncEntry.
struct SyncLists {
    static constexpr uint32_t kId = 1;

    uint64_t next;
    uint32_t id;
    uint32_t flags;
    uint64_t waits;
    uint64_t signals;
    uint32_t wait_count;
    uint32_t signal_count;
    Queue waiting_queue;
    uint32_t padding;
};

struct SubmitLists {
    uint32_t binning_start;
    uint32_t binning_end;
    uint32_t rendering_start;
    uint32_t rendering_end;
    uint32_t binner_waits;
    uint32_t renderer_waits;
    uint32_t signals;
    uint32_t tile_lists;
    uint32_t tile_lists_size;
    uint32_t tile_states;
    uint64_t buffers;
    uint32_t buffer_count;
    uint32_t flags;
    uint32_t counters;
    uint32_t padding;
    uint64_t extensions;
};

struct SubmitFormatting {
    uint32_t registers[7];
    uint32_t coefficients[4];
    uint32_t buffers[4]; // the result's first, and 0 after the last
    uint32_t waits;
    uint32_t signals;
    uint32_t flags;
    uint64_t extensions;
};

struct SubmitDispatch {
    uint32_t registers[7];
    uint32_t coefficients[4];
    uint64_t buffers;
    uint32_t buffer_count;
    uint32_t waits;
    uint32_t signals;
    uint32_t counters;
    uint64_t extensions;
    uint32_t flags;
    uint32_t padding;
};

static_assert(sizeof(SubmitLists) == 72 && sizeof(SubmitFormatting) == 80 && sizeof(SubmitDispatch) == 88);

} // namespace tepui::v3d::kernel
