// Trips each check of the model, by breaking one thing in a submit that it accepts.

#include "drivers/vc4/qpu.h"
#include "drivers/vc4/tiling.h"
#include "virtual_gpu/host/kernel.h"
#include "virtual_gpu/tripped_checks.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <vc4_drm.h>

namespace tepui::virtual_gpu {
extern const Gpu vc4_gpu;
}

namespace tepui::vc4 {
namespace {

using namespace virtual_gpu;
using Code = std::vector<Instruction>;

constexpr uint32_t kSize = 16, kColor = 0xff00ff00;
const Instruction kNop;

Instruction add(AddOp op, uint32_t target, Mux a, Mux b, uint32_t read_a = address(Read::Nothing)) {
    Instruction instr;
    instr.add_op = op;
    instr.add_condition = Condition::Always;
    instr.add_target = target;
    instr.add_a = a;
    instr.add_b = b;
    instr.read_a = read_a;
    return instr;
}
Instruction mov(Write target, Read source = Read::Nothing) {
    return add(AddOp::Or, address(target), Mux::A, Mux::A, address(source));
}
Instruction mov_register(uint32_t target, uint32_t source) {
    return add(AddOp::Or, target, Mux::A, Mux::A, source);
}
Instruction with(Instruction instr, void (*change)(Instruction&)) {
    change(instr);
    return instr;
}
Instruction signal(Signal which, Instruction instr = {}) {
    instr.signal = which;
    return instr;
}
Instruction load(Write target, uint32_t value, File file = File::A) {
    Instruction instr = signal(Signal::LoadImmediate, mov(target));
    instr.immediate = value;
    instr.swaps_files = file == File::B;
    return instr;
}
Instruction branch(int32_t instructions) {
    Instruction instr = signal(Signal::Branch);
    instr.branch = {instructions * 8, BranchCondition::Always};
    return instr;
}
Instruction both(Instruction instr, Write second) {
    instr.mul_op = MulOp::V8min;
    instr.mul_condition = Condition::Always;
    instr.mul_target = address(second);
    return instr;
}
Instruction rotate(Mux source) {
    Instruction instr = signal(Signal::SmallImmediate, both(kNop, Write::R1));
    instr.mul_a = instr.mul_b = source;
    instr.read_b = kRotateImmediates + 1;
    return instr;
}
Instruction reset_stream() {
    return add(AddOp::Add, address(Write::UniformsAddress), Mux::R0, Mux::A, address(Read::Uniform));
}
Code ended(Code code) {
    code.insert(code.end(), {signal(Signal::End), kNop, kNop});
    return code;
}

// Copies that many words of the attribute to the vertex.
Code pass_through(uint32_t first, uint32_t count) {
    Code code = {load(Write::VpmReadOrWriteSetup, to_word(VpmSetup{first, count})),
                 load(Write::VpmReadOrWriteSetup, to_word(VpmSetup{}), File::B)};
    code.insert(code.end(), count, mov(Write::Vpm, Read::Vpm));
    return ended(code);
}

const Code kSample = {mov(Write::TextureT), mov(Write::TextureS), signal(Signal::LoadTexel)};
const Code kMemoryLoad = {
    with(signal(Signal::SmallImmediate, add(AddOp::Max, address(Write::R0), Mux::R0, Mux::B)),
         [](Instruction& instr) { instr.read_b = 0; }),
    add(AddOp::Min, address(Write::R0), Mux::R0, Mux::A, address(Read::Uniform)),
    add(AddOp::Add, address(Write::TextureS), Mux::R0, Mux::A, address(Read::Uniform)),
    signal(Signal::LoadTexel)};

template <typename Record>
std::vector<uint8_t> bytes_of(const Record& record) {
    std::vector<uint8_t> bytes(Record::kBytes);
    pack(record, bytes.data());
    return bytes;
}

// A green triangle over all of a small frame.
struct Scene {
    enum Index : uint32_t { kFragment, kVertex, kCoordinate, kVertices, kTarget };
    struct Vertex {
        float x, y, z = 0, w = 1;
        int16_t screen_x = static_cast<int16_t>(x * kSize * 8),
                screen_y = static_cast<int16_t>(y * kSize * 8);
        float screen_z = 0.5f, inverse_w = 1;
    };

    Scene() {
        submit.width = submit.height = kSize;
        for (auto* surface : {&submit.color_read, &submit.zs_read, &submit.zs_write, &submit.msaa_color_write,
                              &submit.msaa_zs_write})
            surface->hindex = ~0u;
        submit.color_write = {kTarget, 0, static_cast<uint16_t>(to_word(ColorStore{StoreFormat::Rgba8888}))};
        submit.shader_rec_count = 1;
    }

    // Puts code before the fragment shader's own.
    void prepend(const Code& code, std::vector<uint32_t> words = {}) {
        fragment.insert(fragment.begin(), code.begin(), code.end());
        uniforms = std::move(words);
    }
    void sample(TextureBase base, TextureSampling sampling) {
        prepend(kSample,
                {kTarget, static_cast<uint32_t>(to_word(base)), static_cast<uint32_t>(to_word(sampling))});
    }
    auto find(const BitLayout& layout) {
        return std::ranges::find_if(
            packets, [&](const auto& bytes) { return find_layout(kBinningPackets, bytes) == &layout; });
    }
    template <typename Packet>
    void replace(const Packet& packet, const BitLayout& old = Packet::kLayout) {
        *find(old) = bytes_of(packet);
    }

    template <typename Argument>
    void call(unsigned long request, Argument& argument) {
        ASSERT_EQ(kernel.ioctl(request, {reinterpret_cast<uint8_t*>(&argument), sizeof(argument)},
                               reinterpret_cast<uint64_t>(&argument)),
                  0);
    }

    uint32_t create_shader(const Code& code) {
        std::vector<uint64_t> words;
        for (const Instruction& instr : code)
            words.push_back(instr.encode() ^ (words.empty() && &code == &fragment ? flipped_bits : 0));
        drm_vc4_create_shader_bo request = {static_cast<uint32_t>(words.size() * 8 + extra_code_bytes), 0,
                                            reinterpret_cast<uint64_t>(words.data())};
        call(DRM_IOCTL_VC4_CREATE_SHADER_BO, request);
        return request.handle;
    }

    // Returns the first pixel.
    uint32_t run() {
        const uint32_t handles[] = {create_shader(fragment), create_shader(vertex), create_shader(coordinate),
                                    kernel.create_buffer(kPageSize), kernel.create_buffer(kPageSize)};
        std::memcpy(kernel.buffer(handles[kVertices])->bytes.data(), vertices.data(), sizeof(vertices));
        std::vector<uint8_t> list, records(sizeof(indices));
        std::memcpy(records.data(), indices.data(), sizeof(indices));
        for (const auto& bytes : packets)
            list.insert(list.end(), bytes.begin(), bytes.end());
        for (const auto& bytes :
             {bytes_of(header), bytes_of(vertex_record), bytes_of(coordinate_record), bytes_of(attribute)})
            records.insert(records.end(), bytes.begin(), bytes.end());
        submit.bin_cl = reinterpret_cast<uint64_t>(list.data());
        submit.bin_cl_size = list.size();
        submit.shader_rec = reinterpret_cast<uint64_t>(records.data());
        submit.shader_rec_size = records.size();
        submit.uniforms = reinterpret_cast<uint64_t>(uniforms.data());
        submit.uniforms_size = uniforms.size() * 4;
        submit.bo_handles = reinterpret_cast<uint64_t>(handles);
        submit.bo_handle_count = std::size(handles);
        call(DRM_IOCTL_VC4_SUBMIT_CL, submit);
        const auto* pixels = reinterpret_cast<const uint32_t*>(kernel.buffer(handles[kTarget])->bytes.data());
        EXPECT_EQ(pixels[0], kPoison) << "a job runs only when it is waited for";
        kernel.finish();
        return pixels[0];
    }

    Caller caller;
    Kernel kernel{vc4_gpu, caller};
    Code fragment = ended({kNop, kNop, load(Write::Color, kColor)});
    Code vertex = pass_through(4, 3), coordinate = pass_through(0, 7);
    uint64_t flipped_bits = 0; // of the first fragment instruction
    uint32_t extra_code_bytes = 0;
    std::array<Vertex, 3> vertices = {{{-1, -1}, {3, -1}, {-1, 3}}};
    std::vector<uint32_t> uniforms;
    std::array<uint32_t, 4> indices = {kFragment, kVertex, kCoordinate, kVertices};
    FragmentShaderRecord header = {true, false, true};
    VertexShaderRecord vertex_record = {1, 12}, coordinate_record = {1, 28};
    AttributeRecord attribute = {0, sizeof(Vertex), sizeof(Vertex)};
    std::vector<std::vector<uint8_t>> packets = {bytes_of(BinningMode{1, 1}),
                                                 bytes_of(StartBinning{}),
                                                 bytes_of(PrimitiveListFormat{}),
                                                 bytes_of(Configuration{true, true}),
                                                 bytes_of(FlatVaryings{}),
                                                 bytes_of(PointSize{1}),
                                                 bytes_of(LineWidth{1}),
                                                 bytes_of(DepthOffset{}),
                                                 bytes_of(ClipWindow{0, 0, kSize, kSize}),
                                                 bytes_of(ViewportCenter{kSize * 8, kSize * 8}),
                                                 bytes_of(ClipperScale{kSize * 8, kSize * 8}),
                                                 bytes_of(ClipperDepth{0.5f, 0.5f}),
                                                 bytes_of(BufferIndices{kVertices}),
                                                 bytes_of(ShaderState{1}),
                                                 bytes_of(ArrayPrimitives{Primitive::Triangles, 3}),
                                                 bytes_of(IncrementSemaphore{}),
                                                 bytes_of(Flush{})};
    drm_vc4_submit_cl submit = {};
};

struct Case {
    const char* reason; // part of the fault's
    void (*spoil)(Scene&);
};

#define CASE(reason, ...)                                                                                    \
    {                                                                                                        \
        reason, []([[maybe_unused]] Scene& s) { __VA_ARGS__; }                                               \
    }

const Instruction kSwitch = signal(Signal::LastThreadSwitch);
constexpr uint32_t kR0 = address(Write::R0);

// clang-format off
const Case kCases[] = {
    // What the model does not know.
    CASE("Control.signal has the unknown value", s.fragment[0].signal = Signal{0}),
    CASE("writes the unknown address 50", s.fragment[0].add_target = 50),
    CASE("reads the unknown address 51", s.fragment[0].read_a = 51),
    CASE("immediate of an unknown kind", s.fragment[2].unpack = Unpack::Low16),
    CASE("packet 200 of the binning list is unknown", s.packets[4] = {200}),
    CASE("Configuration has the unknown bits", (*s.find(Configuration::kLayout))[1] |= 0x40),
    CASE("outside the calibrated set", s.kernel.usage.confine_to({"Control"})),
    CASE("unknown flags", s.submit.flags = VC4_SUBMIT_CL_FIXED_RCL_ORDER),
    CASE("a surface has unknown flags", s.submit.color_write.flags = 1),
    CASE("without clipping", s.header.clips = false),
    CASE("unknown fourth parameter", s.prepend({mov(Write::TextureR), mov(Write::TextureBias), kSample[0], kSample[1]}, {Scene::kTarget, 0, 0, 0, 1})),
    CASE("vc4's ioctl 0x6 is unknown", drm_vc4_get_hang_state state = {}; s.call(DRM_IOCTL_VC4_GET_HANG_STATE, state)),
    // The kernel's rules for shaders.
    CASE("not whole instructions", s.extra_code_bytes = 4),
    CASE("does not end", s.fragment.pop_back()),
    CASE("Branch.is_relative", s.prepend({branch(0), kNop, kNop, kNop}); s.flipped_bits = uint64_t{1} << 51),
    CASE("branches in the delay slots of a branch", s.prepend({branch(0), branch(0), kNop, kNop, kNop})),
    CASE("branches to no instruction", s.prepend({branch(100), kNop, kNop, kNop})),
    CASE("in the middle of a texture lookup", s.prepend({kSample[0], branch(0), kNop, kNop, kNop, kSample[1]})),
    CASE("before its block has reset", s.prepend({branch(0), kNop, kNop, kNop, mov(Write::R0, Read::Uniform)})),
    CASE("other than a plain sum", s.prepend({mov(Write::UniformsAddress, Read::Uniform)})),
    CASE("other than the next uniform", s.prepend({load(Write::R0, 8), reset_stream()})),
    CASE("texture unit twice", s.prepend({both(kSample[0], Write::TextureR)})),
    CASE("fifth write", s.prepend(Code(5, kSample[0]))),
    CASE("clamped offset", s.prepend({kMemoryLoad[1], kMemoryLoad[2]})),
    CASE("reads a uniform while it sets up", s.prepend({mov(Write::TextureT, Read::Uniform)})),
    CASE("delay slots of a thread switch", s.prepend({kSwitch, kSwitch})),
    CASE("upper half", s.prepend({kSwitch, mov_register(20, 0)})),
    // The QPU's hazards.
    CASE("two accesses to peripherals", s.prepend({both(mov(Write::Exp2), Write::Log2)})),
    CASE("scoreboard too early", s.fragment.erase(s.fragment.begin())),
    CASE("one place from both units", s.prepend({both(mov(Write::R0), Write::R0)})),
    CASE("rotates other than", s.prepend({rotate(Mux::R4)})),
    CASE("rotates an accumulator that the previous", s.prepend({mov(Write::R0), rotate(Mux::R0)})),
    CASE("colour in 16 bits", s.fragment[0].converts_color = true; s.fragment[0].pack = Pack::Low16),
    CASE("packs into other than", s.fragment[0].pack = Pack::Low16),
    CASE("unpacks other than", s.prepend({mov(Write::R0)}); s.fragment[0].unpack = Unpack::Byte0),
    CASE("uses r4 before", s.prepend({mov(Write::Exp2), kNop, add(AddOp::Or, kR0, Mux::R4, Mux::R4)})),
    CASE("too soon after the stream", s.prepend({load(Write::R0, 4), reset_stream(), mov(Write::R0, Read::Uniform)})),
    CASE("register that the previous one wrote", s.prepend({mov_register(3, 0), mov_register(kR0, 3)})),
    CASE("register that the previous one wrote", s.prepend({branch(1), kNop, kNop, mov_register(3, 0), kNop, mov_register(kR0, 3)})),
    CASE("register file as it ends", s.fragment[3] = signal(Signal::End, mov_register(3, 0))),
    CASE("is the last, and writes the depth", s.fragment[5] = mov(Write::Depth)),
    CASE("as the thread ends", s.fragment[4] = mov(Write::R0, Read::Varying)),
    CASE("register 14", s.fragment[5] = mov_register(kR0, 14)),
    // The kernel's rules for a submit, and the binner's errata.
    CASE("lacks its start, its semaphore or its flush", s.packets.resize(s.packets.size() - 2)),
    CASE("a second StartBinning", s.packets[2] = s.packets[1]),
    CASE("without tiles", s.replace(BinningMode{})),
    CASE("Flush is not at the end", s.packets[2] = s.packets.back()),
    CASE("before any ClipWindow", s.packets.erase(s.find(ClipWindow::kLayout))),
    CASE("more shader states", s.submit.shader_rec_count = 0),
    CASE("shader records run out", s.packets.insert(s.packets.end() - 2, bytes_of(ShaderState{1})); s.submit.shader_rec_count = 2),
    CASE("uniforms run out", s.prepend({mov(Write::R0, Read::Uniform)})),
    CASE("is not a shader", s.indices[0] = Scene::kTarget),
    CASE("is missing, or is a shader", s.indices[3] = Scene::kFragment),
    CASE("threading is not that", s.header.is_single_threaded = false),
    CASE("starts outside its buffer", s.attribute.offset = kPageSize),
    CASE("outside an attribute's buffer", s.replace(ArrayPrimitives{Primitive::Triangles, 300})),
    CASE("past 16 bits", s.replace(ArrayPrimitives{Primitive::Triangles, 3, 0xffff})),
    CASE("loop of two", s.replace(ArrayPrimitives{Primitive::LineLoop, 2})),
    CASE("indices end outside", s.replace(IndexedPrimitives{Primitive::Points, IndexType::Short, 1, kPageSize}, ArrayPrimitives::kLayout)),
    CASE("more draws than", s.packets.insert(s.packets.end() - 2, 0x1ef0, bytes_of(ArrayPrimitives{Primitive::Points, 1}))),
    CASE("clamp lets it read outside", s.prepend(kMemoryLoad, {Scene::kTarget, kPageSize, 0})),
    CASE("texture ends outside", s.sample({}, {.width = 64, .height = 64})),
    CASE("levels start before", s.sample({.last_level = 1}, {.width = 2, .height = 2})),
    CASE("no stride between", s.sample({.is_cube = true}, {.width = 2, .height = 2})),
    CASE("misaligned", s.submit.color_write.offset = 4),
    CASE("wrong buffer of the tile", s.submit.zs_read = {Scene::kTarget, 0, 1}),
    CASE("outside the framebuffer", s.submit.max_x_tile = 1),
    CASE("tiles that it does not bin", s.submit.width = 65; s.submit.height = 1; s.submit.max_x_tile = 1),
    CASE("stores nothing", s.submit.color_write.hindex = ~0u),
    // What only running shows.
    CASE("hangs the GPU", s.prepend({branch(-4), kNop, kNop, kNop}, {0})),
    CASE("overflows the texture unit", for (int n = 0; n < 5; ++n) s.prepend({kSample[0], kSample[1]}); s.uniforms.assign(5, Scene::kTarget); for (int n = 0; n < 5; ++n) s.uniforms.insert(s.uniforms.end(), {0, 0x100100})),
    CASE("texel that it has not asked for", s.prepend({kSample[2]})),
    CASE("before it has loaded all", s.sample({}, {.width = 2, .height = 2}); s.fragment[2] = kNop),
    CASE("without its last thread switch", s.prepend({signal(Signal::ThreadSwitch)}); s.header.is_single_threaded = false),
    CASE("while it holds the scoreboard", s.fragment.insert(s.fragment.begin() + 3, {kSwitch, kNop, kNop}); s.header.is_single_threaded = false),
    CASE("after it has unlocked", s.prepend({signal(Signal::UnlockScoreboard)})),
    CASE("only some bytes or lanes", s.prepend({mov(Write::Exp2)}); s.fragment[0].add_condition = Condition::Never),
    CASE("cannot read Vpm", s.prepend({mov(Write::R0, Read::Vpm)})),
    CASE("cannot write Color", s.vertex[2] = mov(Write::Color)),
    CASE("cannot read the tile", s.vertex[2] = signal(Signal::LoadColor)),
    CASE("before it has read all its varyings", s.replace(ArrayPrimitives{Primitive::Lines, 2}); s.vertices[1] = {1, 1}),
    CASE("more varyings than", s.prepend({mov(Write::R0, Read::Varying)})),
    CASE("depth after its colour", s.fragment.insert(s.fragment.begin() + 3, mov(Write::Depth))),
    CASE("early Z keeps", s.replace(Configuration{.depth_compare = Compare::Greater, .early_z = true})),
    CASE("must read some attribute", s.vertex_record.attribute_bytes = 16),
    CASE("writes 3 words of a vertex", s.header.varying_count = 1),
    CASE("selects attribute 1", s.vertex_record.attribute_mask = 3),
    CASE("more of the vertex memory", s.vertex[0] = kNop),
    CASE("without a setup", s.vertex[1] = kNop),
    CASE("before it has done the last", s.vertex.insert(s.vertex.begin(), Instruction(s.vertex[0]))),
    CASE("disagree on a position", s.replace(ClipperScale{1, 1})),
    CASE("point has no size", s.replace(ArrayPrimitives{Primitive::Points, 1}); s.replace(PointSize{0})),
    // What every model checks.
    CASE("no buffer object 99", drm_gem_close close = {99}; s.call(DRM_IOCTL_GEM_CLOSE, close)),
    CASE("has no size", s.kernel.create_buffer(0)),
    CASE("no sync object 99", s.submit.out_sync = 99),
    CASE("which has no fence", drm_syncobj_create made = {}; s.call(DRM_IOCTL_SYNCOBJ_CREATE, made); s.submit.in_sync = made.handle),
    CASE("would never end", s.kernel.wait(1, false, 0)),
    CASE("ioctl 0x1 is unknown", drm_unique unique = {}; s.call(DRM_IOCTL_GET_UNIQUE, unique)),
    CASE("has an argument of", s.kernel.ioctl(DRM_IOCTL_GEM_CLOSE, std::vector<uint8_t>(kPageSize), 0)),
    CASE("outside the job's buffers", Memory(std::vector<Ref<Buffer>>()).read<uint32_t>(0, "a test")),
    CASE("read-only", const Ref<Buffer> code = s.kernel.buffer(s.create_shader(s.fragment)); Memory({code}).write(code->address, 0, "a test")),
};
// clang-format on

TEST(Vc4Model, DrawsTheUnbrokenScene) {
    EXPECT_EQ(Scene().run(), kColor);
}

TEST(Vc4Model, PoisonsWhatIsUnwritten) {
    Scene scene;
    scene.fragment[2] = mov_register(address(Write::Color), 7);
    EXPECT_EQ(scene.run(), kPoison);
}

TEST(Vc4Model, EachCheckTrips) {
    virtual_gpu::expect_each_check_to_trip<Scene>(kCases);
}

} // namespace
} // namespace tepui::vc4
