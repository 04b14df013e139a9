#pragma once

#include "drivers/v3d/hardware/instruction.h"
#include "drivers/v3d/hardware/kernel_interface.h"
#include "drivers/v3d/hardware/packets_table.h"
#include "drivers/v3d/hardware/state_table.h"
#include "virtual_gpu/host/kernel.h"

#include <algorithm>
#include <cstring>
#include <drm.h>

namespace tepui::virtual_gpu {
extern const Gpu v3d_gpu;
}

// A job for each of the GPU's queues, written by hand, that a test can change before it runs.
namespace tepui::v3d::scene {

// Where things lie in the one buffer.
enum Place : uint32_t {
    Binning = 0,
    Rendering = 0x200,
    EachTile = 0x400,
    Record = 0x500,
    Vertices = 0x600,
    Uniforms = 0x700,
    Word = 0x800,
    Texture = 0x840,
    Code = 0x1000, // a quarter of a page for each stage
    Pixels = 0x2000,
    Copy = 0x3000,
    TileStates = 0x4000,
    TileLists = 0x5000,
    End = 0x10000,
};
enum Stage : uint8_t { Fragment, Vertex, Coordinate, Compute };

constexpr uint32_t kSide = 4, kCodeBytes = 0x400;

class List {
public:
    template <typename... Records>
    explicit List(const Records&... records) : packets_{packet(records)...} {}

    // These take the first packet of a kind.
    template <typename Record>
    void change(void (*edit)(Record&)) {
        auto record = unpack<Record>(find<Record>()->bytes.data());
        edit(record);
        replace(record);
    }
    template <typename Record>
    void replace(const Record& record) {
        *find<Record>() = packet(record);
    }
    template <typename Record>
    void drop() {
        packets_.erase(find<Record>());
    }
    template <typename Next, typename... Records>
    void before(const Records&... records) {
        packets_.insert(find<Next>(), {packet(records)...});
    }

    // Returns the size.
    uint32_t write(uint8_t* bytes) const {
        uint8_t* end = bytes;
        for (const Packet& each : packets_)
            end = std::ranges::copy(each.bytes, end).out;
        return end - bytes;
    }

private:
    struct Packet {
        const BitLayout* layout;
        std::vector<uint8_t> bytes;
    };

    template <typename Record>
    static Packet packet(const Record& record) {
        Packet result{&Record::kLayout, std::vector<uint8_t>(Record::kBytes)};
        pack(record, result.bytes.data());
        return result;
    }
    template <typename Record>
    auto find() {
        return std::ranges::find(packets_, &Record::kLayout, &Packet::layout);
    }

    std::vector<Packet> packets_;
};

using Shader = std::vector<Instruction>;

inline Destination in_file(uint8_t index) {
    return {index, false};
}

// Port B holds a small constant.
inline Instruction operation(Opcode opcode, Destination to = {}, Mux a = Mux::R0, Mux b = Mux::R0,
                             uint8_t port_a = 0, std::optional<uint32_t> constant = {}) {
    Instruction instruction{.ports = {port_a, constant ? *immediate_code(*constant) : uint8_t{0}}};
    instruction.operations[runs_on(opcode, Adder) ? Adder : Multiplier] = {opcode, to, {{{a}, {b}}}};
    instruction.signals.set(Signal::Immediate, constant.has_value());
    return instruction;
}

inline Instruction move(Special to, Mux from = Mux::R0) {
    return operation(Opcode::Move, Destination::of(to), from);
}

inline Instruction signal(Signal which, Destination to = {}) {
    return {.signals = which, .signal_to = to};
}

inline Instruction branch(int32_t offset = 0, IgnoredLanes ignored = IgnoredLanes::None) {
    return {.branch = Branch{BranchCondition::Always, ignored, offset}};
}

inline const Instruction kNop, kSwitch = signal(Signal::Switch);

inline Shader pass_rows_through(uint8_t count) {
    Shader shader;
    for (uint8_t row = 0; row < count; ++row)
        shader.push_back(
            operation(Opcode::LoadRow, in_file(kPayloadRegisters + row), Mux::PortB, {}, 0, row));
    for (uint8_t row = 0; row < count; ++row)
        shader.push_back(
            operation(Opcode::StoreRow, {}, Mux::PortB, Mux::PortA, kPayloadRegisters + row, row));
    shader.insert(shader.end(), {operation(Opcode::WaitForRows), kSwitch, kNop, kNop});
    return shader;
}

// It draws a green triangle over its frame, copies the frame to a tiled image, and stores an address at
// itself.
struct Scene {
    // After the last switch.
    static constexpr size_t kBody = 3;

    void insert(Stage stage, size_t index, std::initializer_list<Instruction> instructions) {
        shaders[stage].insert(shaders[stage].begin() + static_cast<ptrdiff_t>(index), instructions);
    }
    void erase(Stage stage, size_t index) {
        shaders[stage].erase(shaders[stage].begin() + static_cast<ptrdiff_t>(index));
    }
    // Once r0 holds the address of the word.
    void compute(std::initializer_list<Instruction> instructions) {
        insert(Compute, kBody + 1, instructions);
    }
    // The shader's first uniforms become the parameters of a lookup.
    void look_up(Special start, uint32_t words = 1) {
        uniforms = {base + Texture + words, base + Word};
        insert(Compute, kBody,
               {signal(Signal::LookupParameter),
                operation(Opcode::Move, Destination::of(start), Mux::PortB, {}, 0, 0)});
    }

    uint32_t word_at(Place place) const { return read_bits(&buffer->bytes[place], 0, 32); }

    template <typename Request>
    void submit(kernel::Command command, Request& request) {
        const unsigned number = DRM_COMMAND_BASE + static_cast<unsigned>(command);
        host.ioctl(DRM_IOWR(number, Request), {reinterpret_cast<const uint8_t*>(&request), sizeof(request)},
                   reinterpret_cast<uintptr_t>(&request));
        host.finish();
    }

    void write_shaders() {
        uint8_t* const bytes = &buffer->bytes[0];
        for (size_t stage = 0; stage < shaders.size(); ++stage)
            std::ranges::transform(shaders[stage],
                                   reinterpret_cast<uint64_t*>(bytes + Code + stage * kCodeBytes), encode);
        const auto start = [&](Stage stage) {
            return ShaderStart{true, stage != Fragment, true, base + Code + stage * kCodeBytes,
                               base + Uniforms};
        };
        List(record, start(Fragment), start(Vertex), start(Coordinate), attributes[0], attributes[1])
            .write(bytes + Record);
        std::ranges::copy(uniforms, reinterpret_cast<uint32_t*>(bytes + Uniforms));
        pack(texture, bytes + Texture);
        // In clip space; and in 256ths of a pixel from the viewport's centre.
        struct Corner {
            float x, y, z, w;
            int32_t across, down;
            float depth, inverse_w;
        };
        constexpr Corner kCorners[] = {{-1, -1, 0, 1, -512, -512, 0.5f, 1},
                                       {3, -1, 0, 1, 1536, -512, 0.5f, 1},
                                       {-1, 3, 0, 1, -512, 1536, 0.5f, 1}};
        std::memcpy(bytes + Vertices, kCorners, sizeof(kCorners));
    }

    void run() {
        write_shaders();
        rendering.replace(
            TileProgram{base + EachTile, base + EachTile + each_tile.write(&buffer->bytes[EachTile])});
        lists.binning_end = base + Binning + binning.write(&buffer->bytes[Binning]);
        lists.rendering_end = base + Rendering + rendering.write(&buffer->bytes[Rendering]);
        submit(kernel::Command::SubmitLists, lists);
        kernel::SubmitFormatting copy{.buffers = {handle}};
        pack(formatting, copy.registers);
        submit(kernel::Command::SubmitFormatting, copy);
        kernel::SubmitDispatch compute{.buffers = lists.buffers, .buffer_count = 1};
        pack(dispatch, compute.registers);
        submit(kernel::Command::SubmitDispatch, compute);
    }

    virtual_gpu::Caller caller;
    virtual_gpu::Kernel host{virtual_gpu::v3d_gpu, caller};
    const uint32_t handle = host.create_buffer(End);
    const Ref<virtual_gpu::Buffer> buffer = host.buffer(handle);
    const uint32_t base = buffer->address;

    const Instruction half_green =
        operation(Opcode::PackHalves, Destination::of(Special::Tile), Mux::R0, Mux::R1);
    std::array<Shader, 4> shaders{
        Shader{kSwitch, kSwitch, kNop, operation(Opcode::Move, {0}, Mux::PortB, {}, 0, 0),
               operation(Opcode::Move, {1}, Mux::PortB, {}, 0, std::bit_cast<uint32_t>(1.0f)), half_green,
               half_green, kSwitch, kNop, kNop},
        pass_rows_through(4), pass_rows_through(6),
        Shader{kSwitch, kSwitch, kNop, signal(Signal::Uniform, {0}), move(Special::Data),
               move(Special::Address), operation(Opcode::WaitForStores), kSwitch, kNop, kNop}};
    std::vector<uint32_t> uniforms{base + Word};
    TextureState texture{
        .address = base + Copy, .width = kSide, .height = kSide, .depth = 1, .type = TexelType::Rgba8};

    ShaderRecord record{.reads_center_w = true,
                        .has_no_implicit_varyings = true,
                        .coordinate_sectors = 1,
                        .coordinate_input_sectors = 1,
                        .vertex_sectors = 1,
                        .vertex_input_sectors = 1,
                        .default_attributes = base + Vertices};
    std::array<AttributeRecord, 2> attributes{{{.address = base + Vertices,
                                                .type = AttributeType::Float,
                                                .coordinate_rows = 4,
                                                .stride = 32,
                                                .last_index = 2},
                                               {.address = base + Vertices + 16,
                                                .type = AttributeType::Word,
                                                .is_integer = true,
                                                .coordinate_rows = 2,
                                                .vertex_rows = 4,
                                                .stride = 32,
                                                .last_index = 2}}};

    List binning{BinningMode{.targets = 1, .width = kSide, .height = kSide},
                 OcclusionCounter{},
                 StartBinning{},
                 CaptureMode{},
                 ViewportScale{512, 512},
                 ViewportCenter{512, 0, 512, 0},
                 DepthTransform{0.5f, 0.5f},
                 DepthPlanes{0, 1},
                 ClipWindow{0, 0, kSide, kSide},
                 RasterMode{.draws_front = true, .draws_back = true, .depth_comparison = Comparison::Always},
                 MaskedChannels{},
                 NoFlatVaryings{},
                 NoLinearVaryings{},
                 NoCentroidVaryings{},
                 SampleMode{0xf},
                 PointSize{1},
                 LineWidth{1},
                 VertexCacheSize{2, 2},
                 ShaderState{2, base + Record},
                 DrawArrays{Primitive::Triangles, 3},
                 EndBinning{}};
    List rendering{RenderingMode{.targets = 1, .width = kSide, .height = kSide, .has_no_early_depth = true},
                   ClearColorStart{},
                   TargetModes{static_cast<uint32_t>(to_word(TargetMode{.type = TargetType::Unorm8}))},
                   DepthClear{},
                   TileListMode{},
                   TileListBase{base + TileLists},
                   SupertileMode{1, 1, 1, 1, 1, 1},
                   BeginTile{},
                   EndLoads{},
                   StoreTile{TileBuffer::None},
                   StoreTile{TileBuffer::None},
                   ClearTile{true, true},
                   EndTile{},
                   TileProgram{},
                   RenderSupertile{},
                   EndRendering{}};
    List each_tile{BeginCurrentTile{},
                   EndLoads{},
                   TileListStart{ListedPrimitive::Triangles},
                   SetInstance{},
                   DrawTileList{},
                   StoreTile{.buffer = TileBuffer::Target0,
                             .format = ImageFormat::Rgba8,
                             .pitch = 4 * kSide,
                             .address = base + Pixels},
                   EndTile{},
                   Return{}};
    kernel::SubmitLists lists{.binning_start = base + Binning,
                              .rendering_start = base + Rendering,
                              .tile_lists = base + TileLists,
                              .tile_lists_size = End - TileLists,
                              .tile_states = base + TileStates,
                              .buffers = reinterpret_cast<uintptr_t>(&handle),
                              .buffer_count = 1};
    Formatting formatting{.type = TexelType::Rgba8,
                          .source_tiling = SourceTiling::Raster,
                          .source = base + Pixels,
                          .source_pitch = kSide,
                          .result_tiling = ResultTiling::MicrotileLine,
                          .result = base + Copy,
                          .width = kSide,
                          .height = kSide};
    Dispatch dispatch = [&] {
        Dispatch job{.has_four_threads = true,
                     .code = base + Code + Compute * kCodeBytes,
                     .uniforms = base + Uniforms};
        job.count_x = job.count_y = job.count_z = job.workgroup_size = job.workgroups_in_supergroup = 1;
        job.batches = job.batches_in_supergroup = 1;
        return job;
    }();
};

} // namespace tepui::v3d::scene
