#pragma once

#include <cstdint>

// The ioctls of Linux's lima driver, for which libdrm has no header.
namespace tepui::lima::kernel {

enum class Command : unsigned {
    GetParameter,
    CreateBuffer,
    BufferInfo,
    Submit,
    WaitBuffer,
    CreateContext,
    FreeContext
};

enum class Parameter : uint32_t { Gpu, FragmentProcessors, VertexVersion, FragmentVersion };
constexpr uint64_t kMali400 = 1;

struct GetParameter {
    Parameter parameter;
    uint32_t padding;
    uint64_t value;
};

// The kernel backs the buffer with pages as the polygon lists grow into it.
constexpr uint32_t kHeapBuffer = 1;

struct CreateBuffer {
    uint32_t size;
    uint32_t flags;
    uint32_t handle;
    uint32_t padding;
};

struct BufferInfo {
    uint32_t handle;
    uint32_t address;
    uint64_t map_offset;
};

constexpr uint32_t kRead = 1;
constexpr uint32_t kWrite = 2;

struct SubmitBuffer {
    uint32_t handle;
    uint32_t access;
};

enum class Pipe : uint32_t { Geometry, Fragment };

struct Submit {
    uint32_t context;
    Pipe pipe;
    uint32_t buffer_count;
    uint32_t frame_size;
    uint64_t buffers;
    uint64_t frame; // a GeometryFrame, or FragmentRegisters
    uint32_t flags;
    uint32_t signals;
    uint32_t waits[2];
};

constexpr unsigned kMaxFragmentProcessors = 4;
constexpr unsigned kWritebackUnits = 3;

struct FragmentRegisters {
    uint32_t frame[23];
    uint32_t processor_count;
    uint32_t writebacks[kWritebackUnits][12];
    uint32_t tile_streams[kMaxFragmentProcessors];
    uint32_t stacks[kMaxFragmentProcessors];
};

struct WaitBuffer {
    uint32_t handle;
    uint32_t access;
    int64_t deadline_ns;
};

struct Context {
    uint32_t id;
    uint32_t padding;
};

} // namespace tepui::lima::kernel
