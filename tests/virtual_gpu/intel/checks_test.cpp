// A scene that dispatches and draws, and a way to spoil it for each of the model's checks.

#include "drivers/intel/compiler/code.h"
#include "drivers/intel/hardware/formats.h"
#include "drivers/intel/packing.h"
#include "virtual_gpu/host/kernel.h"
#include "virtual_gpu/tripped_checks.h"

#include <i915_drm.h>

namespace tepui::virtual_gpu {
extern const Gpu intel_gpu;
}

namespace tepui::intel {
namespace {

using namespace virtual_gpu;

// Places in the one buffer.
constexpr uint32_t kBase = 0x100000, kState = 0x2000, kCode = 0x3000, kPixels = 0x4000, kData = 0x5000,
                   kSize = 0x6000;
constexpr uint32_t kTable = kState + 0x100, kSurfaces = kState + 0x200, kBlend = kState + 0x300,
                   kRange = kState + 0x340;
constexpr uint32_t kFragmentCode = kCode + 0x400, kVertexCode = kCode + 0x800;
constexpr uint32_t kWhite = 0xffffffff;

Instruction op(Opcode opcode, Operand target, Operand first, Operand second = {}) {
    return {.opcode = opcode, .lanes = 8, .target = target, .sources = {first, second}};
}

template <typename Control>
Instruction send(Unit unit, Control control, unsigned first, unsigned length, unsigned response = 0,
                 bool has_header = false) {
    Instruction result = op(Opcode::Send, response ? general(20) : special(Special::Null), general(first));
    result.message = {
        .unit = unit,
        .descriptor = uint32_t(to_word(Lengths{uint32_t(to_word(control)), has_header, response, length})),
        .ends_thread = first >= kFirstEndRegister};
    return result;
}

Instruction jump(Opcode opcode, int skip, int rejoin = 0) {
    return {.opcode = opcode, .lanes = 8, .jump = {rejoin * 16, skip * 16}};
}

struct Scene {
    Caller caller;
    virtual_gpu::Kernel kernel{intel_gpu, caller};
    drm_i915_gem_exec_object2 object{
        .handle = kernel.create_buffer(kSize, Contents::Zeros), .offset = kBase, .flags = EXEC_OBJECT_PINNED};
    drm_i915_gem_execbuffer2 submit{.buffers_ptr = reinterpret_cast<uint64_t>(&object), .buffer_count = 1};
    uint8_t* bytes = kernel.buffer(object.handle)->bytes.data();

    std::vector<uint32_t> before_dispatch, after_dispatch, before_draw;
    std::vector<Instruction> compute{op(Opcode::Mov, general(10), immediate(0)),
                                     send(Unit::Spawner, EndCompute{true}, 127, 1)};
    std::vector<Instruction> vertex{op(Opcode::Mov, general(126), general(1)),
                                    send(Unit::Urb, UrbMessage{UrbOperation::Write}, 126, 1, 0, true)};
    std::vector<Instruction> fragment;
    ComputeDescriptor descriptor{.code = kCode, .samplers = kPixels, .bindings = kTable, .threads = 1};
    Dispatch dispatch{
        .threads = 1, .end_x = 1, .end_y = 1, .end_z = 1, .last_thread_mask = 0xff, .last_row_mask = ~0u};
    SurfaceState target = blank<SurfaceState>(), buffer = target;
    TargetBlend blend;
    VertexElement element{.valid = true,
                          .w = Component::Source,
                          .z = Component::Source,
                          .y = Component::Source,
                          .x = Component::Source};
    FragmentShader shader{
        .code0 = kFragmentCode, .eight_lanes = true, .max_threads = 1, .first_register0 = 2};
    VertexShader vertex_shader{
        .code = kVertexCode, .first_register = 2, .enabled = true, .eight_lanes = true, .max_threads = 1};
    Draw draw{.count = 3, .instance_count = 1};
    bool sets_raster = true;

    Scene() {
        for (unsigned channel = 0; channel < 4; ++channel)
            fragment.push_back(
                op(Opcode::Mov, general(120 + channel), immediate(std::bit_cast<uint32_t>(1.0f))));
        fragment.push_back(send(Unit::RenderCache, TargetWrite{0, TargetLayout::Eight, true}, 120, 4));
        target.kind = SurfaceKind::D2;
        target.format = hardware_format(Format::R8G8B8A8_UNORM)->code;
        target.align_x = target.align_y = 1;
        target.width = target.height = 4;
        target.pitch = 16;
        std::tie(target.red, target.green, target.blue, target.alpha) =
            std::tuple(ChannelSource::Red, ChannelSource::Green, ChannelSource::Blue, ChannelSource::Alpha);
        target.address = kBase + kPixels;
        buffer.kind = SurfaceKind::Buffer;
        buffer.format = kRawFormat;
        buffer.width = 64;
        buffer.address = kBase + kData;
    }

    void add_compute(const Instruction& instruction) { compute.insert(compute.end() - 1, instruction); }

    void write_memory() {
        for (const auto& [place, code] :
             {std::pair(kCode, &compute), {kFragmentCode, &fragment}, {kVertexCode, &vertex}}) {
            for (size_t index = 0; index < code->size(); ++index)
                std::memcpy(bytes + place + index * kNativeBytes, encode((*code)[index]).data(),
                            kNativeBytes);
        }
        const uint32_t table[] = {kSurfaces, kSurfaces + SurfaceState::kBytes, kSurfaces + 4};
        const float corners[] = {0, 0, 0, 1, 8, 0, 0, 1, 0, 8, 0, 1};
        std::memcpy(bytes + kTable, table, sizeof(table));
        std::memcpy(bytes + kData, corners, sizeof(corners));
        pack(descriptor, bytes + kState);
        pack(target, bytes + table[0]);
        pack(buffer, bytes + table[1]);
        pack(blend, bytes + kBlend + BlendState::kBytes);
    }

    void run() {
        write_memory();
        std::vector<uint32_t> words;
        const auto add = [&](const auto&... records) { (append(words, records), ...); };
        const auto insert = [&](const std::vector<uint32_t>& more) {
            words.insert(words.end(), more.begin(), more.end());
        };
        add(BaseAddresses{.sets_surfaces = true,
                          .surfaces = kBase,
                          .sets_dynamic = true,
                          .dynamic = kBase,
                          .sets_code = true,
                          .code = kBase,
                          .sets_dynamic_size = true,
                          .dynamic_size = 6,
                          .sets_code_size = true,
                          .code_size = 6},
            SelectPipeline{Pipeline::Compute}, ComputeFrontEnd{.max_threads = 1},
            ComputeDescriptors{ComputeDescriptor::kBytes, kState});
        insert(before_dispatch);
        add(dispatch);
        insert(after_dispatch);
        add(PipeControl{.flush_depth = true, .flush_targets = true, .stall = true},
            SelectPipeline{Pipeline::Graphics}, Topology{Primitives::Triangles}, VertexBuffers{3},
            VertexBuffer{.stride = 16, .sets_address = true, .address = kBase + kData, .size = 48},
            VertexElements{3}, VertexElement{.valid = true}, element, Instancing{1}, GeneratedValues{},
            FetchStatistics{}, UrbSpace{UrbStage::Vertex, 64, 64}, vertex_shader, ControlShader{},
            Tessellator{}, EvaluationShader{}, blank<GeometryShader>(), blank<Capture>(), Clip{}, Setup{},
            Windower{}, DrawingRectangle{0, 0, 3, 3}, Multisample{}, SampleMask{1}, shader,
            FragmentTraits{.valid = true}, BlendSummary{.has_writable_target = true},
            BlendPointer{true, kBlend}, DepthRangePointer{kRange}, Bindings{BindingsStage::Fragment, kTable},
            DepthStencil{}, StencilBuffer{1});
        auto depth = blank<DepthBuffer>();
        depth.format = DepthFormat::Float32;
        add(depth);
        if (sets_raster)
            add(Raster{.cull = Cull::None});
        insert(before_draw);
        add(draw, BatchEnd{});
        std::memcpy(bytes, words.data(), words.size() * sizeof(uint32_t));
        kernel.ioctl(DRM_IOCTL_I915_GEM_EXECBUFFER2,
                     {reinterpret_cast<const uint8_t*>(&submit), sizeof(submit)}, 0);
        kernel.finish();
    }
};

TEST(IntelModel, DrawsTheUnspoiltScene) {
    Scene scene;
    scene.run();
    EXPECT_EQ(read_bits(scene.bytes + kPixels, 0, 32), kWhite);
}

TEST(IntelEncoding, CompactsAndExpandsToTheSameInstruction) {
    const Instruction sum =
        op(Opcode::Add, general(5, Type::F), general(6, Type::F), negated(scalar(general(2, Type::F), 1)));
    const std::optional<uint64_t> word = compact(encode(sum));
    ASSERT_TRUE(word);
    NativeBits bits;
    EXPECT_EQ(fetch({reinterpret_cast<const uint8_t*>(&*word), sizeof(*word)}, bits), kCompactBytes);
    EXPECT_EQ(disassemble(decode(bits)), "add (8|M0) r5.0<1>:f r6.0<8;8,1>:f -r2.1<0;1,0>:f");
}

struct Case {
    const char* reason;
    void (*spoil)(Scene&);
};

// clang-format off
#define CASE(reason, ...) {reason, [](Scene& s) { __VA_ARGS__; }}
#define PACKET(reason, ...) CASE(reason, append(s.before_draw, __VA_ARGS__))
#define CODE(reason, ...) CASE(reason, s.add_compute(__VA_ARGS__))
const Operand r = general(10), f = general(12, Type::F), one = immediate(1);
constexpr uint32_t kEightLanesOneWord = 0x2e;
const Case kCases[] = {
    CASE("is not pinned", s.object.flags = 0),
    CASE("not a canonical one", s.object.offset += 4),
    CASE("above 4 GiB", s.object.offset = uint64_t{1} << 32),
    CASE("unknown flags", s.submit.flags = I915_EXEC_SECURE),
    CASE("whole pairs of words", s.submit.batch_len = 4),

    CASE("is unknown", s.before_draw = {0x7fff0000}),
    CASE("unknown bits", s.before_draw = {0x680b0002}),
    CASE("is too short", s.before_draw = {0x78500000, 0}),
    CASE("ends inside a", s.before_draw = {0x78080000, 0}),
    CASE("wrong length", append(s.before_draw, StoreData{1})),
    CASE("Raster is used, and was never set", s.sets_raster = false),
    CASE("without a flush and a stall", append(s.after_dispatch, SelectPipeline{Pipeline::Graphics})),
    CASE("change without a stall", append(s.after_dispatch, BaseAddresses{})),
    CASE("comes without a stall", append(s.after_dispatch, ComputeFrontEnd{.max_threads = 1})),
    CASE("not selected", append(s.after_dispatch, s.draw)),
    PACKET("register 0x1000 is unknown", LoadRegister{0x1000, kBase}),
    PACKET("outside the job's buffers", CopyWord{kBase, kBase + kSize}),
    PACKET("would never end", WaitForWord{1, kBase + kPixels}),
    PACKET("without an empty PipeControl", PipeControl{.invalidate_vertices = true}),
    PACKET("without a stall at the depth", PipeControl{.write = PostSync::SamplesPassed}),
    PACKET("store is not aligned", PipeControl{.write = PostSync::Immediate, .address = kBase + 4}),
    PACKET("beyond the size", BlendPointer{true, kSize}),
    PACKET("meaningless value", Topology{Primitives::Unset}),

    CASE("is not valid", s.element.valid = false),
    CASE("buffer was never set", s.element.buffer = 3),
    CASE("cannot be fetched", s.element.format = hardware_format(Format::R5G6B5_UNORM_PACK16)->code),
    CASE("more vertices", s.draw.count = ~0u),
    CASE("index buffer is not aligned", s.draw.indexed = true; append(s.before_draw, Restart{}); append(s.before_draw, IndexBuffer{0, IndexSize::Word, 1})),
    CASE("eight lanes", s.vertex_shader.eight_lanes = false),
    PACKET("no entries in the URB", UrbSpace{UrbStage::Vertex, 0, 64}),
    CASE("bad handle", s.vertex[0].sources[0] = one),
    CASE("runs past its entry", s.vertex[1] = send(Unit::Urb, UrbMessage{UrbOperation::Write, 9}, 126, 2, 0, true)),
    CASE("exceed their space", append(s.before_draw, Constants{.opcode = ConstantsStage::Vertex, .length3 = 1, .address3 = kBase});
         append(s.before_draw, ConstantSpace{ConstantSpaceStage::Vertex}); append(s.before_draw, Bindings{BindingsStage::Vertex})),

    CASE("start inside its payload", s.shader.first_register0 = 1),
    CASE("a mode that the model lacks", s.shader.clears_fast = true),
    PACKET("other lanes or parts", FragmentTraits{.depth = DepthOutput::Any, .valid = true}),
    CASE("other samples", s.target.log2_samples = 1),
    CASE("format 9 is unknown", s.target.format = 9),
    CASE("cannot be rendered to", s.target.format = hardware_format(Format::R8G8B8X8_UNORM)->code),
    CASE("has no alignment", s.target.align_x = 0),
    CASE("not whole tiles", s.target.tiling = Tiling::Y),
    CASE("blending and a logic op", s.blend.blends = s.blend.has_logic_op = true),
    CASE("asks for weights", s.fragment[0] = send(Unit::Interpolator, InterpolatorMessage{}, 0, 1, 2)),

    CASE("not its descriptor's", s.descriptor.threads = 2),
    CASE("no partition for shared", s.descriptor.shared_size = 1),
    CASE("a workgroup's constants", s.descriptor.uniform_registers = 1; append(s.before_dispatch, ComputeConstants{})),
    CODE("barrier is not enabled", send(Unit::Gateway, BarrierMessage{}, 0, 1)),
    CODE("cannot send to unit", send(Unit::Urb, UrbMessage{UrbOperation::Write}, 0, 1)),
    CODE("impossible lengths", send(Unit::Data1, Data1Message{1, kEightLanesOneWord, Data1Operation::Read}, 10, 0)),
    CODE("message is too short", send(Unit::Data1, Data1Message{1, kEightLanesOneWord, Data1Operation::Write}, 10, 1)),
    CODE("response is too short", send(Unit::Data1, Data1Message{1, kEightLanesOneWord, Data1Operation::Read}, 10, 1)),
    CODE("address is not aligned", send(Unit::Data1, Data1Message{1, kEightLanesOneWord, Data1Operation::Read}, 11, 1, 1)),
    CODE("names an image", send(Unit::Data1, Data1Message{0, kEightLanesOneWord, Data1Operation::Read}, 10, 1, 1)),
    CODE("state is not aligned", send(Unit::Data1, Data1Message{2, kEightLanesOneWord, Data1Operation::Read}, 10, 1, 1)),
    CODE("other lanes than", send(Unit::Data1, Data1Message{1, 0x1e, Data1Operation::Read}, 10, 2, 2)),
    CODE("wrong half", send(Unit::Data1, Data1Message{0, kEightLanesOneWord, Data1Operation::ReadTyped}, 10, 1, 1)),
    CODE("lacks its header", send(Unit::Data0, ScratchMessage{}, 0, 1, 1)),
    CODE("or is too long", send(Unit::Sampler, SamplerMessage{0, 0, Lookup::Sample, SamplerLanes::Eight}, 10, 12, 4)),
    CODE("is filtered", send(Unit::Sampler, SamplerMessage{1, 0, Lookup::Sample, SamplerLanes::Eight}, 10, 1, 4)),

    CODE("not an instruction", jump(Opcode::Endif, -9)),
    CASE("left lanes behind", s.add_compute(jump(Opcode::Break, 1, 1))),
    CASE("below r112", s.compute.back().sources[0].number = 1),
    CASE("not a whole group", s.compute[0].first_lane = 4),
    CODE("source is null", op(Opcode::Mov, r, special(Special::Null))),
    CODE("immediate is not the last", op(Opcode::Add, r, immediate(0), general(0))),
    CODE("more than two registers", op(Opcode::Mov, r, region(r, 8, 2, 1))),
    CODE("beyond the last register", op(Opcode::Mov, r, region(general(127), 8, 4, 2))),
    CODE("not aligned to its type", op(Opcode::Mov, r, shifted(scalar(r), 2))),
    CODE("wider than the instruction", op(Opcode::Mov, r, region(r, 16, 16, 1))),
    CODE("wrong row stride", op(Opcode::Mov, r, region(r, 4, 8, 1))),
    CODE("row of one has a stride", op(Opcode::Mov, r, region(r, 1, 1, 1))),
    CODE("scalar has a width", op(Opcode::Mov, r, region(r, 0, 2, 0))),
    CODE("crosses into another", op(Opcode::Mov, r, shifted(r, 4))),
    CODE("has no stride", op(Opcode::Mov, scalar(r), r)),
    CODE("narrow target", op(Opcode::Mov, retyped(r, Type::UW), r)),
    CODE("are mixed", op(Opcode::Add, f, f, r)),
    CODE("no condition", op(Opcode::Cmp, r, r, r)),
    CODE("condition or a predicate", op(Opcode::Sel, r, r, r)),
    CODE("wider factor", op(Opcode::Mul, r, retyped(r, Type::UW), r)),
    CODE("plane or its weights", op(Opcode::Pln, f, scalar(f, 1), f)),
    CODE("no meaning for its types", op(Opcode::Frc, r, r)),
    CODE("does not follow its mul", op(Opcode::Mach, r, general(11), general(11))),
    CASE("integer division", Instruction divide = op(Opcode::Math, r, r, negated(r)); divide.function = MathFunction::Quotient; s.add_compute(divide)),
};
// clang-format on

TEST(IntelModel, TripsEachCheck) {
    expect_each_check_to_trip<Scene>(kCases);
}

} // namespace
} // namespace tepui::intel
