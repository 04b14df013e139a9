// Trips each check of the model, by breaking one thing in a pair of jobs that it accepts.

#include "drivers/lima/commands_table.h"
#include "drivers/lima/hardware.h"
#include "drivers/lima/instructions_table.h"
#include "drivers/lima/kernel_interface.h"
#include "virtual_gpu/host/kernel.h"
#include "virtual_gpu/tripped_checks.h"

#include <drm.h>
#include <gtest/gtest.h>

namespace tepui::virtual_gpu {
extern const Gpu lima_gpu;
}

namespace tepui::lima {
namespace {

using namespace virtual_gpu;
using Unit = FragmentUnit;
using From = VertexSource;

constexpr uint32_t kGreen = 0xff00ff00, kInOrder = 0xe4;

// Where things lie in the one buffer.
enum Place : uint32_t {
    VertexStream = 0,
    ListStream = 0x200,
    VertexCode = 0x400,
    Uniforms = 0x500,
    Attributes = 0x540,
    Outputs = 0x580,
    Corners = 0x5c0,
    Positions = 0x600,
    Table = 0x640,
    State = 0x680,
    FragmentCode = 0x700,
    Tiles = 0x800,
    Textures = 0x840,
    Descriptor = 0x880,
    List = 0xa00,
    Pixels = 0xc00,
    Heap = 0x1000,
    Size = 0x2000
};

VertexInstruction idle() {
    VertexInstruction in;
    in.multiply_a_0 = in.multiply_b_0 = in.add_a_0 = in.add_b_0 = in.complex_0 = in.pass_0 = From::Idle;
    in.store_x = in.store_y = in.store_z = in.store_w = VertexUnit::None;
    in.pass_op = VertexPassOp::Move;
    return in;
}

VertexInstruction copy_position() {
    VertexInstruction in = idle();
    in.port_0_is_attribute = in.store_xy_is_output = in.store_zw_is_output = true;
    in.add_a_0 = From::Port0X, in.add_b_0 = From::Port0Y, in.multiply_a_0 = From::Port0Z,
    in.multiply_b_0 = From::Port0W;
    in.add_a_1 = in.add_b_1 = in.multiply_a_1 = in.multiply_b_1 = From::Complex1;
    in.store_x = VertexUnit::AddA, in.store_y = VertexUnit::AddB;
    in.store_z = VertexUnit::MultiplyA, in.store_w = VertexUnit::MultiplyB;
    return in;
}

// One green triangle over one tile.
struct Scene {
    template <typename Argument>
    void call(kernel::Command command, Argument& argument) {
        host.ioctl(DRM_IOWR(DRM_COMMAND_BASE + static_cast<unsigned>(command), Argument),
                   {reinterpret_cast<const uint8_t*>(&argument), sizeof(argument)},
                   reinterpret_cast<uintptr_t>(&argument));
    }
    template <typename Record>
    void put(uint32_t place, const Record& record) {
        pack(record, &buffer->bytes[place]);
    }
    template <typename Record>
    void set(Unit unit, const Record& record) {
        pack(record, (units[unit] = {Record::kBits, {}}).second.data());
    }

    // The first command of a kind.
    static std::vector<uint64_t>::iterator
    find(std::vector<uint64_t>& stream, std::span<const BitLayout* const> family, const BitLayout& layout) {
        auto word = stream.begin();
        while (find_layout(family, {reinterpret_cast<const uint8_t*>(&*word), sizeof(*word)}) != &layout)
            ++word;
        return word;
    }
    template <typename Record>
    void in_vertices(const Record& record) {
        *find(vertices, kVertexCommands, Record::kLayout) = to_word(record);
    }
    template <typename Record>
    void in_lists(const Record& record) {
        *find(lists, kListCommands, Record::kLayout) = to_word(record);
    }
    void drop(const BitLayout& layout) { lists.erase(find(lists, kListCommands, layout)); }

    void use_indices(uint32_t address, IndexSize size = IndexSize::Byte) {
        lists.insert(lists.begin(), {to_word(Indices{address}), to_word(IndexedPositions{base + Positions})});
        in_lists(PrimitiveSetup{size});
        in_lists(ListPrimitives{0, 3, Shape::Triangles, true});
    }
    void sample() {
        set(Unit::Varying, LoadVarying{.source = VaryingSource::FragCoord,
                                       .offset_register = kNoRegister,
                                       .destination = kNoRegister});
        set(Unit::Texture, SampleTexture{});
        control.whole_quad = state.has_textures = true;
        state.texture_count = 1;
        state.texture_table = base + Textures;
    }
    void start_function(VertexComplexOp op) {
        code[1].complex_op = op;
        code[1].multiply_op = VertexMultiplyOp::Prepare;
        code[1].complex_0 = code[1].multiply_a_0 = code[1].multiply_a_1 = code[2].multiply_b_1 =
            From::UniformX;
        code[2].multiply_op = VertexMultiplyOp::Refine;
        code[2].multiply_a_0 = code[2].multiply_b_0 = From::Complex1;
        code[2].multiply_a_1 = From::MultiplyA1;
    }
    void branch_to(uint32_t target) {
        code[1].branches = code[1].target_is_low = true;
        code[1].flow = VertexFlow::Branch;
        code[1].pass_0 = From::UniformX;
        code[1].target = target;
    }

    void write_fragment_code() {
        size_t bit = Control::kBits;
        std::fill_n(&buffer->bytes[FragmentCode], Tiles - FragmentCode, 0);
        for (const auto& [unit, record] : units) {
            control.units |= 1 << static_cast<unsigned>(unit);
            for (unsigned index = 0; index < record.first; ++index)
                write_bits(&buffer->bytes[FragmentCode], bit++, 1, read_bits(record.second.data(), index, 1));
        }
        control.words += (bit + 31) / 32;
        put(FragmentCode, control);
    }

    void write_memory() {
        const float corners[] = {0, 0, 0, 1, 32, 0, 0, 1, 0, 32, 0, 1}, uniforms[] = {2, 3, 0, 0};
        const uint32_t list = base + List;
        std::memcpy(&buffer->bytes[VertexStream], vertices.data(), vertices.size() * sizeof(uint64_t));
        std::memcpy(&buffer->bytes[ListStream], lists.data(), lists.size() * sizeof(uint64_t));
        std::memcpy(&buffer->bytes[Corners], corners, sizeof(corners));
        std::memcpy(&buffer->bytes[Uniforms], uniforms, sizeof(uniforms));
        std::memcpy(&buffer->bytes[Table], &list, sizeof(list));
        std::memcpy(&buffer->bytes[Textures], &descriptor_address, sizeof(descriptor_address));
        for (size_t index = 0; index < code.size(); ++index)
            put(VertexCode + index * VertexInstruction::kBytes, code[index]);
        buffer->bytes[VertexCode + 8] |= stray_vertex_bits;
        put(Attributes, Attribute{base + Corners, 4, AttributeType::Float, kVectorBytes});
        put(Outputs, Output{base + Positions, OutputFormat::Position, kVectorBytes});
        put(State, state);
        put(Tiles, tile);
        put(Tiles + DrawTile::kBytes, EndTiles{});
        put(descriptor_address - base, texture);
        pack(LevelAddress{base}, &buffer->bytes[descriptor_address - base], TextureDescriptor::kBits);
        write_fragment_code();
    }

    void submit_job(kernel::Pipe pipe, const void* registers, uint32_t size) {
        kernel::Submit job = submit;
        job.pipe = pipe;
        job.frame = reinterpret_cast<uintptr_t>(registers);
        job.frame_size += size;
        job.buffers = reinterpret_cast<uintptr_t>(listed.data());
        job.buffer_count = listed.size();
        call(kernel::Command::Submit, job);
    }

    uint32_t run() {
        kernel::Context context{};
        call(kernel::Command::CreateContext, context);
        write_memory();
        const auto end = [&](Place place, const auto& stream) {
            return static_cast<uint32_t>(base + place + 8 * stream.size());
        };
        uint8_t geometry[GeometryFrame::kBytes];
        pack(GeometryFrame{base, end(VertexStream, vertices), base + ListStream, end(ListStream, lists),
                           base + Heap, base + Size},
             geometry);
        submit_job(kernel::Pipe::Geometry, geometry, sizeof(geometry));
        pack(frame, fragment.frame);
        pack(writeback, fragment.writebacks[0]);
        submit_job(kernel::Pipe::Fragment, &fragment, sizeof(fragment));
        host.finish();
        return read_bits(&buffer->bytes[Pixels], 0, 32);
    }

    Caller caller;
    Kernel host{lima_gpu, caller};
    std::vector<kernel::SubmitBuffer> listed{{host.create_buffer(Size), kernel::kWrite}};
    const Ref<Buffer> buffer = host.buffer(listed[0].handle);
    const uint32_t base = buffer->address;
    kernel::Submit submit{};

    std::array<VertexInstruction, 5> code{copy_position(), idle(), idle(), idle(), idle()};
    uint8_t stray_vertex_bits = 0;
    std::vector<uint64_t> vertices{to_word(VertexSemaphore{VertexSignal::AwaitBuilder}),
                                   to_word(VertexSemaphore{VertexSignal::StartArrays}),
                                   to_word(VertexSetup{}),
                                   to_word(VertexUniforms{base + Uniforms, kVectorBytes}),
                                   to_word(VertexShader{base + VertexCode, 5 * VertexInstruction::kBytes}),
                                   to_word(VertexShaderSize{5}),
                                   to_word(VertexStreamCounts{1, 1}),
                                   to_word(VertexAttributes{base + Attributes, 1}),
                                   to_word(VertexOutputs{base + Outputs, 1}),
                                   to_word(ShadeVertices{false, 3}),
                                   to_word(VertexFlush{}),
                                   to_word(VertexSemaphore{VertexSignal::EndArrays})};
    std::vector<uint64_t> lists{to_word(BlockSize{}),
                                to_word(TileCounts{1, 1}),
                                to_word(BlockStride{1}),
                                to_word(BlockTable{base + Table, 2}),
                                to_word(ViewportMinX{}),
                                to_word(ViewportMinY{}),
                                to_word(ViewportMaxX{kTileSize}),
                                to_word(ViewportMaxY{kTileSize}),
                                to_word(ListSemaphore{ListSignal::ReleaseVertexProcessor}),
                                to_word(PrimitiveSetup{.shaded = true}),
                                to_word(DrawState{base + State, base + Positions}),
                                to_word(ListSetup{}),
                                to_word(NearPlane{}),
                                to_word(FarPlane{1}),
                                to_word(ListPrimitives{0, 3, Shape::Triangles}),
                                to_word(ListSemaphore{ListSignal::AwaitVertices}),
                                to_word(EndLists{})};

    Control control{.stop = true};
    std::map<Unit, std::pair<unsigned, std::array<uint8_t, Branch::kBytes>>> units;
    VectorAdd move{
        .a = static_cast<uint32_t>(Latch::Constants0), .swizzle_a = kInOrder, .mask = 0xf, .op = AddOp::Move};
    const uint32_t one = to_word(BlendWeight{BlendInput::Zero, true}),
                   zero = to_word(BlendWeight{BlendInput::Zero});
    const uint32_t always = to_word(StencilSide{Comparison::Always});
    RenderState state{.color_function = BlendFunction::Add,
                      .alpha_function = BlendFunction::Add,
                      .color_source = one,
                      .color_destination = zero,
                      .alpha_source = one,
                      .alpha_destination = zero,
                      .write_mask = 0xf,
                      .depth_compare = Comparison::Always,
                      .stencil_front = always,
                      .stencil_back = always,
                      .alpha_compare = Comparison::Always,
                      .primitive = PrimitiveClass::Triangles,
                      .sample_mask = 0xf,
                      .first_instruction_words = 31,
                      .shader = base + FragmentCode,
                      .uniform_bytes_log2 = 3};
    uint32_t descriptor_address = base + Descriptor;
    TextureDescriptor texture{
        .format = TexelFormat::L8, .width = 1, .height = 1, .depth = 1, .layout = TexelLayout::Tiled};
    DrawTile tile{.list = base + List};
    FragmentFrame frame{.render_state = base + State,
                        .width = kTileSize,
                        .height = kTileSize,
                        .doubled_height = 2 * kTileSize};
    Writeback writeback{WritebackSource::Color, base + Pixels, PixelFormat::Argb8888, PixelLayout::Tiled, 1};
    kernel::FragmentRegisters fragment{.processor_count = 1, .tile_streams = {base + Tiles}};

    Scene() {
        set(Unit::VectorAdd, move);
        set(Unit::Constants0, Constants{0, 1, 0, 1});
    }
};

struct Case {
    const char* reason;
    void (*spoil)(Scene&);
};

#define CASE(reason, ...)                                                                                    \
    {                                                                                                        \
        reason, [](Scene& s) { __VA_ARGS__; }                                                                \
    }

// clang-format off
const Case kCases[] = {
    // The kernel.
    CASE("no ioctl 9", kernel::Context any{}; s.call(kernel::Command{9}, any)),
    CASE("parameter 9", kernel::GetParameter get{kernel::Parameter{9}}; s.call(kernel::Command::GetParameter, get)),
    CASE("unknown flags", kernel::CreateBuffer create{1, 2}; s.call(kernel::Command::CreateBuffer, create)),
    CASE("no context 7", s.submit.context = 7),
    CASE("frame of the wrong size", s.submit.frame_size = 4),
    CASE("twice", s.listed.push_back({s.listed[0]})),
    CASE("outside the job's buffers", s.listed[0].access = kernel::kRead),
    // The vertex stream.
    CASE("is unknown", s.vertices[2] = ~uint64_t{0}),
    CASE("out of order", s.vertices.erase(s.vertices.begin())),
    CASE("other kind's semaphore", s.vertices.back() = to_word(VertexSemaphore{VertexSignal::EndIndexed})),
    CASE("state that was never set", s.vertices.erase(s.vertices.begin() + 2)),
    CASE("exceeds the processor's memories", s.in_vertices(VertexShaderSize{kMaxVertexInstructions + 1})),
    CASE("disagree about a size", s.in_vertices(VertexShaderSize{4})),
    CASE("vertex processor is not aligned", s.in_vertices(VertexUniforms{s.base + 4, kVectorBytes})),
    CASE("attribute 1, which has no stream", s.code[0].port_0 = 1),
    // The vertex processor.
    CASE("has the unknown value", s.code[1].pass_op = VertexPassOp{0}),
    CASE("VertexInstruction has the unknown bits", s.stray_vertex_bits = 8),
    CASE("half a branch", s.code[1].branches = true),
    CASE("vertex shader does not end", s.branch_to(1)),
    CASE("branches out of the shader", s.branch_to(6)),
    CASE("after the last one that may", s.code[1] = s.code[0]),
    CASE("past those that were loaded", s.code[1].uniform = 1; s.code[1].pass_0 = From::UniformX),
    CASE("gave no result", s.code[1].pass_0 = From::Pass1),
    CASE("before it arrives", s.code[0].store_xy_is_output = false; s.code[2].pass_0 = From::Port1X),
    CASE("before it arrives", s.start_function(VertexComplexOp::Reciprocal); s.code[3].pass_0 = From::MultiplyA1),
    CASE("wrong step of a function", s.start_function(VertexComplexOp::Exp2)),
    CASE("mixes the steps", s.start_function(VertexComplexOp::Log2); s.code[2].multiply_b_1 = From::UniformY),
    CASE("straight from Refine", s.code[1].pass_op = VertexPassOp::AfterLog2; s.code[1].pass_0 = From::AddA1),
    CASE("output 1, which has no stream", s.code[0].store_xy_to = 1),
    // The list builder.
    CASE("never ended", s.lists.pop_back()),
    CASE("needs FarPlane", s.drop(FarPlane::kLayout)),
    CASE("for the list builder", s.lists.erase(s.lists.end() - 2)),
    CASE("for the vertex processor", s.in_lists(ListSemaphore{ListSignal::AwaitVertices})),
    CASE("has not waited for", s.drop(ListSemaphore::kLayout)),
    CASE("do not cover the tiles", s.in_lists(BlockStride{2})),
    CASE("no whole number", s.in_lists(ListPrimitives{0, 2, Shape::Triangles})),
    CASE("have no size", s.in_lists(ListPrimitives{0, 2, Shape::Lines})),
    CASE("different positions", s.use_indices(s.base); s.in_lists(IndexedPositions{s.base})),
    CASE("indices are not aligned", s.use_indices(s.base + 1, IndexSize::Short)),
    CASE("outside the vertices", s.use_indices(s.base + Heap)),
    // The frame.
    CASE("for 3 fragment processors", s.fragment.processor_count = 3),
    CASE("tile stream is not aligned", s.fragment.tile_streams[0] += 16),
    CASE("a stack", s.frame.stack_vectors = 1),
    CASE("never built", s.tile.list = s.base + Heap),
    CASE("another's polygon list", s.tile.x = 1),
    CASE("not the one that its lists", s.frame.width = 2 * kTileSize),
    CASE("not for its source", s.writeback.source = WritebackSource::DepthStencil),
    CASE("writeback is not aligned", s.writeback.address += 4),
    // The render state.
    CASE("render state is not aligned", s.put(Heap + 16, s.state); s.in_lists(DrawState{s.base + Heap + 16, s.base + Positions})),
    CASE("another kind of primitive", s.state.primitive = PrimitiveClass::Lines),
    CASE("does not multisample", s.state.sample_mode = 13),
    CASE("no one register", s.state.color_registers = 1),
    CASE("has decided it", s.state.early_depth_test = s.state.shader_depth = true),
    CASE("lets show", s.state.hides_earlier = true; s.state.write_mask = 1),
    CASE("has weights", s.state.color_function = BlendFunction::Min; s.state.color_source = s.zero),
    CASE("discarded after", s.state.early_depth_write = true; s.set(Unit::Branch, Discard{})),
    // The fragment processor.
    CASE("not that of its units", s.control.words = 1),
    CASE("not that of its units", s.control.words = -1),
    CASE("is announced as 1", s.state.first_instruction_words = 1),
    CASE("latch that it does not fill", s.units.erase(Unit::Constants0)),
    CASE("no fragment register 6", s.move.destination = 6; s.set(Unit::VectorAdd, s.move)),
    CASE("write one lane", s.set(Unit::ScalarAdd, ScalarAdd{.writes = true})),
    CASE("multiplier that does not run", s.move.a_is_product = true; s.set(Unit::VectorAdd, s.move)),
    CASE("no condition", s.move.op = AddOp::Select; s.set(Unit::VectorAdd, s.move)),
    CASE("does not wait for it", s.sample(); s.control.whole_quad = false),
    CASE("without coordinates", s.sample(); s.units.erase(Unit::Varying)),
    CASE("fragment shader does not end", s.set(Unit::Branch, Branch{0, 0, true, true, true, 0, 31})),
    CASE("outside the fragment stack", s.set(Unit::Store, StoreStack{.index = -1})),
    CASE("outside those that were loaded", s.set(Unit::Uniform, LoadUniform{})),
    CASE("outside the vertex", s.set(Unit::Varying, LoadVarying{.offset_register = kNoRegister})),
    CASE("unknown type", s.set(Unit::Varying, LoadVarying{.offset_register = kNoRegister}); s.state.varying_stride = 16; s.state.varying_types = 7),
    // The texture unit.
    CASE("outside the texture table", s.sample(); s.state.texture_count = 0),
    CASE("is a cube", s.sample(); s.texture.cube = true),
    CASE("descriptor is not aligned", s.sample(); s.descriptor_address += 32),
    CASE("measures 0", s.sample(); s.texture.width = 0),
    CASE("has a pitch only if", s.sample(); s.texture.has_pitch = true),
};
// clang-format on

TEST(LimaModel, DrawsTheUnbrokenScene) {
    EXPECT_EQ(Scene().run(), kGreen);
}

// The square of 2^-8 is a denormal half, so it equals zero.
TEST(LimaModel, ComputesFragmentsInHalvesWithoutDenormals) {
    Scene scene;
    const uint32_t constants = scene.move.a;
    scene.set(Unit::Constants0, Constants{1, 0x1p-8f, 1, 0});
    scene.set(Unit::VectorMultiply,
              VectorMultiply{.a = constants, .swizzle_a = kInOrder, .b = constants, .swizzle_b = kInOrder});
    scene.set(Unit::VectorAdd, VectorAdd{.swizzle_a = kInOrder,
                                         .b = constants,
                                         .swizzle_b = 0xff,
                                         .mask = 0xf,
                                         .op = AddOp::Equal,
                                         .a_is_product = true});
    EXPECT_EQ(scene.run(), kGreen);
}

TEST(LimaModel, EachCheckTrips) {
    virtual_gpu::expect_each_check_to_trip<Scene>(kCases);
}

} // namespace
} // namespace tepui::lima
